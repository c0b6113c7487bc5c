package dev.gantry.itests.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.Ending;
import dev.gantry.spi.tool.Image;
import dev.gantry.spi.tool.Submit;
import dev.gantry.spi.tool.Target;
import dev.gantry.spi.tool.Tool;
import dev.gantry.spi.tool.ToolDevice;
import dev.gantry.tck.ToolConformance;
import dev.gantry.tck.Transcript;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The kit passes a sound tool, and fails it for each of its faults with the reason. */
class FaultyToolsIT {
  /** A fault, the test that has to find it, and what that says. */
  enum Fault {
    NEEDS_A_DEVICE("finishesWithoutEverSeeingADevice", "finish threw"),
    NEEDS_EACH_ALLOCATION("arrivesWhenDataIsMappedAlready", "dataOperationEnd threw"),
    NEEDS_A_POSITION("needsNoPositionsOrNames", "targetBegin threw"),
    TAKES_A_NAME_AS_A_FORMAT("takesAnyTextAsAName", "submitBegin threw"),
    DIVIDES_BY_TIME("takesScopesThatLastNoTime", "/ by zero"),
    NEEDS_A_TARGET("followsRoutinesAndKernelsOutsideAnyConstruct", "submitBegin threw"),
    NEEDS_ONE_DEVICE_A_NUMBER("followsRoutinesAndKernelsOutsideAnyConstruct", "deviceInitialize"),
    ASSUMES_A_MARGIN("keepsToTheMarginsThatItIsGranted", "outside a storage"),
    NEEDS_A_KERNEL_IN_EACH_REGION("goesOnAfterAnyWorkHasFailed", "targetEnd threw"),
    READS_A_FAILED_ALLOCATION("goesOnAfterAnyWorkHasFailed", "at 0x0, which are not allocated"),
    READS_UNLOADED_CODE("outlivesAnImage", "Already closed"),
    NEEDS_EACH_END("theProgramEndsWhileDataIsMappedAndAKernelRuns", "finish threw"),
    TAKES_DETACHING_FOR_A_LEAK("isDetachedWhileDataIsMappedAndAKernelRuns", "finish threw"),
    READS_A_FINALIZED_DEVICE("isDetachedWhileDataIsMappedAndAKernelRuns", "after deviceFinalize"),
    KEEPS_THE_CONSTRUCT_IN_A_FIELD("theScopesOfSeveralThreadsOverlap", "targetEnd threw"),
    LOSES_A_COUNT("takesCallbacksFromSeveralThreadsAtOnce", "expected: <[count: 2000]>"),
    READS_FREED_MEMORY("followsEveryKindOfConstruct", "which are not allocated"),
    SPOILS_THE_DATA("followsEveryKindOfConstruct", "changed a result"),
    WRITES_TO_A_GPU_DIRECTLY("followsEveryKindOfConstruct", "that has no host memory"),
    USES_DATA_ELSEWHERE("followsEveryKindOfConstruct", "outside a callback");

    final String test;
    final String reason;

    Fault(String test, String reason) {
      this.test = test;
      this.reason = reason;
    }
  }

  private static volatile Fault fault;

  @Test
  void aSoundToolPasses() {
    fault = null;
    Verdict.passesAll(CounterTest.class);
  }

  @ParameterizedTest
  @EnumSource
  void aFaultIsFound(Fault chosen) {
    fault = chosen;
    Verdict.fails(CounterTest.class, chosen.test, chosen.reason);
  }

  @Test
  void aToolThatHoldsALockFromBeginToEndHangs() {
    try {
      Verdict.fails(LockerTest.class, "theScopesOfSeveralThreadsOverlap", "timed out");
    } finally {
      LockerTest.LOCK.release(Short.MAX_VALUE);
    }
  }

  /** The kit on such a tool, with little patience. */
  @Timeout(value = 1, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  static class LockerTest extends ToolConformance {
    static final Semaphore LOCK = new Semaphore(1);

    @Override
    protected Tool newTool(Transcript transcript) {
      return new Tool() {
        @Override
        public void targetBegin(Target target) {
          LOCK.acquireUninterruptibly();
        }

        @Override
        public void targetEnd(Target target) {
          LOCK.release();
        }
      };
    }
  }

  /** Counts regions. */
  static final class Counter implements Tool {
    private final Transcript transcript;
    private final AtomicInteger regions = new AtomicInteger();
    private final Set<Integer> devices = ConcurrentHashMap.newKeySet();
    private final Set<Target> open = ConcurrentHashMap.newKeySet();
    private final Map<Long, ToolDevice> allocated = new ConcurrentHashMap<>();
    private final Queue<Image> images = new ConcurrentLinkedQueue<>();
    private volatile Target current;

    Counter(Transcript transcript) {
      this.transcript = transcript;
    }

    @Override
    public boolean watchesJava() {
      return true;
    }

    @Override
    public long marginBytes() {
      return Long.BYTES;
    }

    @Override
    public void deviceInitialize(ToolDevice device) {
      assume(Fault.NEEDS_ONE_DEVICE_A_NUMBER, devices.add(device.number()));
    }

    @Override
    public void deviceLoad(Image image) {
      images.add(image);
      if (fault == Fault.READS_UNLOADED_CODE) {
        images.forEach(each -> each.code().bytes().get(ValueLayout.JAVA_BYTE, 0));
      }
    }

    @Override
    public void targetBegin(Target target) {
      assume(Fault.NEEDS_A_POSITION, target.position().isKnown());
      current = target;
      open.add(target);
      if (fault == Fault.USES_DATA_ELSEWHERE) {
        CompletableFuture.runAsync(target::data, Thread::startVirtualThread)
            .exceptionally(_ -> null)
            .join();
      }
    }

    @Override
    public void targetEnd(Target target) {
      assume(Fault.KEEPS_THE_CONSTRUCT_IN_A_FIELD, target.equals(current));
      open.remove(target);
      if (target.kind() == Target.Kind.REGION) {
        assume(Fault.NEEDS_A_KERNEL_IN_EACH_REGION, target.data() != null);
        regions.addAndGet(fault == Fault.LOSES_A_COUNT && target.queue() > 1 ? 0 : 1);
      }
    }

    @Override
    public void submitBegin(Submit kernel) {
      assume(Fault.NEEDS_A_TARGET, kernel.target().isPresent());
      if (fault == Fault.TAKES_A_NAME_AS_A_FORMAT) {
        transcript.info(kernel.kernelName().formatted());
      }
    }

    @Override
    public void submitEnd(Submit kernel) {
      long nanos = kernel.endNanos() - kernel.startNanos();
      long rate = 1_000_000_000 / (fault == Fault.DIVIDES_BY_TIME ? nanos : nanos + 1);
      kernel.target().ifPresent(region -> region.setData(rate));
    }

    @Override
    public void dataOperationEnd(DataOperation operation) {
      if (operation.failed() && fault != Fault.READS_A_FAILED_ALLOCATION) {
        return;
      }
      long address = operation.deviceAddress();
      ToolDevice device = operation.device();
      switch (operation.kind()) {
        case ALLOCATE -> {
          allocated.put(address, device);
          device.read(address, word());
          if (fault == Fault.ASSUMES_A_MARGIN && device.hasHostMemory()) {
            NativeMemory.putLong(address + operation.sizeBytes(), 0);
          } else if (fault == Fault.WRITES_TO_A_GPU_DIRECTLY) {
            NativeMemory.putLong(address, 0);
          }
        }
        case TO_DEVICE -> {
          if (fault == Fault.SPOILS_THE_DATA) {
            device.write(address, word());
          }
        }
        case DELETE -> {
          assume(Fault.NEEDS_EACH_ALLOCATION, allocated.remove(address) != null);
          if (fault == Fault.READS_FREED_MEMORY) {
            device.read(address, word());
          }
        }
        default -> {}
      }
    }

    @Override
    public void finish(Ending ending) {
      assume(Fault.NEEDS_A_DEVICE, !devices.isEmpty());
      assume(Fault.NEEDS_EACH_END, open.isEmpty());
      assume(Fault.TAKES_DETACHING_FOR_A_LEAK, ending.isProgramEnd() || allocated.isEmpty());
      if (fault == Fault.READS_A_FINALIZED_DEVICE) {
        allocated.forEach((address, device) -> device.read(address, word()));
      }
      transcript.print("count", regions.toString());
    }

    private static MemorySegment word() {
      return Arena.ofAuto().allocate(Long.BYTES);
    }

    /** With that fault, the tool relies on something that the SPI does not promise. */
    private static void assume(Fault relying, boolean holds) {
      if (fault == relying && !holds) {
        throw new IllegalStateException(relying.toString());
      }
    }
  }

  /** The kit on it. */
  static class CounterTest extends ToolConformance {
    @Override
    protected Tool newTool(Transcript transcript) {
      return new Counter(transcript);
    }

    @Override
    protected void checkOutput(Transcript transcript, int regions) {
      assertEquals(List.of("count: " + regions), transcript.lines());
    }
  }
}
