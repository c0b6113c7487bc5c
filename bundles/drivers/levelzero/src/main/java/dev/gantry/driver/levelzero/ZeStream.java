package dev.gantry.driver.levelzero;

import dev.gantry.OffloadException;
import dev.gantry.driver.kit.CommandStream;
import dev.gantry.driver.kit.Fence;
import dev.gantry.driver.kit.StagedCopies;
import dev.gantry.driver.kit.internal.Launches;
import dev.gantry.driver.kit.internal.Suspects;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/**
 * An immediate command list, and a second one for copies to and from the host if the device has
 * engines for those. Its lock guards the lists, and is not held while waiting.
 */
final class ZeStream implements CommandStream {
  /** How long a barrier that has nothing to wait for is given to say so. */
  private static final long IDLE_BARRIER_NANOS = 1_000_000;

  private final ZeDevice device;
  private final ZeContext context;
  private final EventChain chain;
  private final Suspects suspects = new Suspects();
  private final int number;
  private final long computeList;

  /** A launch's number of groups, or a fill's pattern. */
  private final MemorySegment operand =
      Arena.ofAuto().allocate(ZeAbi.ze_group_count_t__, Integer.BYTES);

  private long copyList;
  private volatile boolean shared;

  ZeStream(ZeDevice device) {
    this.device = device;
    context = device.context;
    chain = new EventChain(context, device.events);
    number = device.nextStreamNumber();
    computeList = device.createList(device.computeEngines, number);
    context.suspects.add(suspects);
  }

  /**
   * Returns the command list for others to add to. Their commands are not in the chain, so from now
   * on barriers stand on both sides of each of ours.
   */
  synchronized long share() {
    if (!shared) {
      barrier(null);
      shared = true;
    }
    return computeList;
  }

  @Override
  public boolean isPageable(long hostAddress) {
    return device.memory.isPageable(hostAddress);
  }

  @Override
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    transfer(true, deviceAddress, hostAddress, sizeBytes);
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    transfer(false, deviceAddress, hostAddress, sizeBytes);
  }

  @Override
  public synchronized void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
    if (sizeBytes > 0) {
      copy(computeList, toAddress, fromAddress, sizeBytes);
    }
  }

  @Override
  public synchronized void fill(long deviceAddress, byte value, long sizeBytes) {
    if (sizeBytes > 0) {
      operand.set(ValueLayout.JAVA_BYTE, 0, value);
      ZeEvents.Event event = begin(null);
      int status =
          Ze.APPEND_MEMORY_FILL.status(
              computeList,
              deviceAddress,
              operand.address(),
              1,
              sizeBytes,
              event.handle,
              chain.waitCount(),
              chain.waitsAddress());
      end(event, Ze.APPEND_MEMORY_FILL, status);
    }
  }

  @Override
  public synchronized void launch(Kernel kernel, Launch launch) {
    ZeKernel function = (ZeKernel) kernel;
    operand.set(ValueLayout.JAVA_INT, ZeAbi.ze_group_count_t__groupCountX, launch.groups(0));
    operand.set(ValueLayout.JAVA_INT, ZeAbi.ze_group_count_t__groupCountY, launch.groups(1));
    operand.set(ValueLayout.JAVA_INT, ZeAbi.ze_group_count_t__groupCountZ, launch.groups(2));
    try {
      synchronized (function) {
        function.prepare(launch);
        ZeEvents.Event event = begin(null);
        int status =
            Ze.APPEND_LAUNCH_KERNEL.status(
                computeList,
                function.handle,
                operand.address(),
                event.handle,
                chain.waitCount(),
                chain.waitsAddress());
        end(event, Ze.APPEND_LAUNCH_KERNEL, status);
      }
    } catch (OffloadException failure) {
      throw context.fault() != null
          ? failure
          : failure.within("cannot launch " + Launches.describe(kernel, launch));
    }
    suspects.add(function.name());
  }

  @Override
  public synchronized Fence record(boolean timed) {
    ZeEvents.Event last = timed || shared ? null : chain.holdLast();
    if (last != null) {
      return last;
    } else if (!timed) {
      return barrier(null).hold();
    }
    ZeEvents.Event event = begin(null);
    int status =
        Ze.APPEND_WRITE_GLOBAL_TIMESTAMP.status(
            computeList,
            event.stampAddress,
            event.handle,
            chain.waitCount(),
            chain.waitsAddress(),
            0);
    end(event, Ze.APPEND_WRITE_GLOBAL_TIMESTAMP, status);
    return event.hold();
  }

  @Override
  public synchronized void waitFor(Fence fence) {
    barrier((ZeEvents.Event) fence);
  }

  /** Only a barrier that is newer than the question covers what others have added. */
  @Override
  public boolean isDone() {
    return await(false, 0) && (!shared || await(true, IDLE_BARRIER_NANOS));
  }

  @Override
  public void finish() {
    await(shared, Long.MAX_VALUE);
  }

  @Override
  public void close() {
    try {
      if (context.fault() == null) {
        finish();
      }
    } catch (OffloadException failure) {
      if (context.fault() == null) {
        throw failure;
      }
    } finally {
      context.suspects.remove(suspects);
    }
    context.release(Ze.COMMAND_LIST_DESTROY, computeList);
    if (copyList != 0) {
      context.release(Ze.COMMAND_LIST_DESTROY, copyList);
    }
  }

  private boolean await(boolean afterNewBarrier, long timeoutNanos) {
    long launches = suspects.launches();
    ZeEvents.Event last;
    synchronized (this) {
      last = afterNewBarrier ? barrier(null).hold() : chain.holdLast();
    }
    if (last != null) {
      try (last) {
        if (timeoutNanos == Long.MAX_VALUE) {
          last.finish();
        } else if (!last.await(timeoutNanos)) {
          return false;
        }
        synchronized (this) {
          chain.reached(last);
        }
      }
    }
    suspects.clear(launches);
    return true;
  }

  private void transfer(boolean toDevice, long deviceAddress, long hostAddress, long sizeBytes) {
    if (sizeBytes == 0) {
      return;
    }
    boolean pageable = isPageable(hostAddress);
    if (pageable && StagedCopies.threadsFor(sizeBytes) > 1) {
      device.staged.copy(this, toDevice, deviceAddress, hostAddress, sizeBytes);
      return;
    }
    synchronized (this) {
      copy(
          transferList(),
          toDevice ? deviceAddress : hostAddress,
          toDevice ? hostAddress : deviceAddress,
          sizeBytes);
    }
    if (pageable) {
      finish(); // Level Zero uses pageable memory in place, and later.
    }
  }

  private long transferList() {
    Adapter.Engines engines = device.copyEngines;
    if (engines == null || shared) {
      return computeList;
    }
    if (copyList == 0) {
      copyList = device.createList(engines, number);
    }
    return copyList;
  }

  private void copy(long list, long toAddress, long fromAddress, long sizeBytes) {
    ZeEvents.Event event = begin(null);
    int status =
        Ze.APPEND_MEMORY_COPY.status(
            list,
            toAddress,
            fromAddress,
            sizeBytes,
            event.handle,
            chain.waitCount(),
            chain.waitsAddress(),
            0);
    end(event, Ze.APPEND_MEMORY_COPY, status);
  }

  private ZeEvents.Event barrier(ZeEvents.@Nullable Event foreign) {
    ZeEvents.Event event = begin(foreign);
    int status =
        Ze.APPEND_BARRIER.status(
            computeList, event.handle, chain.waitCount(), chain.waitsAddress(), 0, 0);
    chain.end(event, Ze.APPEND_BARRIER, status);
    return event;
  }

  private ZeEvents.Event begin(ZeEvents.@Nullable Event foreign) {
    separateFromOthers();
    return chain.begin(foreign);
  }

  private void end(ZeEvents.Event event, Ze function, int status) {
    chain.end(event, function, status);
    if (shared) {
      barrier(null);
    }
  }

  /** A barrier that names no event waits for all of its list's earlier commands. */
  private void separateFromOthers() {
    if (shared) {
      context.call(Ze.APPEND_BARRIER, computeList, 0, 0, 0);
    }
  }
}
