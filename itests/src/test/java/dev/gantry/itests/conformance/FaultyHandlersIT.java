package dev.gantry.itests.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.OffloadException;
import dev.gantry.spi.rpc.Call;
import dev.gantry.spi.rpc.Handler;
import dev.gantry.spi.rpc.Packet;
import dev.gantry.spi.rpc.RpcOpcodes;
import dev.gantry.tck.HandlerConformance;
import dev.gantry.tck.Lane;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The kit passes a sound handler, and fails it for each of its faults with the reason. */
class FaultyHandlersIT {
  private static final int OPCODE = 'x' << 24;

  /** A fault, the test that has to find it, and what that says. */
  enum Fault {
    UNDECLARED("declaresItsOpcodesUnderALetter", "0x78000000 is not declared"),
    NO_LETTER("declaresItsOpcodesUnderALetter", "0x00000007 is not a letter"),
    ANSWERS_ALL_AS_THE_FIRST_LANE("servesEachLaneOfAnyWarpOnAnyDevice", "lane 1 of 64 failed"),
    KNOWS_32_LANES("servesEachLaneOfAnyWarpOnAnyDevice", "out of bounds for length 32"),
    RETURNS_EARLY("servesEachLaneOfAnyWarpOnAnyDevice", "step receive, but the handler of"),
    TAKES_THE_OTHER_FORM("servesEachLaneOfAnyWarpOnAnyDevice", "waits for its step send_buffer"),
    USES_ANOTHER_THREAD("servesEachLaneOfAnyWarpOnAnyDevice", "only on its own thread"),
    SENDS_FIRST("eachOpcodeStartsWithAReceiveAndLetsItsFailurePass", "the handler sent first"),
    SWALLOWS_FAILURES("goesOnAfterAKernelHasGoneAtAnyStep", "did not let that failure pass"),
    KEEPS_LEFTOVERS("goesOnAfterAKernelHasGoneAtAnyStep", "lane 0 of 2 failed"),
    TRUSTS_A_SIZE("goesOnAfterAPacketOfImpossibleNumbers", "caused java.lang.OutOfMemoryError"),
    IS_SPOILED_BY_NO_BYTES("goesOnAfterAStreamThatIsEmptyOrShort", "the handler threw"),
    KEEPS_THE_CALL_IN_A_FIELD("otherCallsComeBetweenAnyTwoSteps", "lane 0 of 2 failed"),
    COUNTS_IN_A_FIELD("aNewVersionTakesOverBetweenAnyTwoCalls", "lane 0 of 2 failed"),
    STORES_ITS_OWN_TYPE("keepsOnlyTheJdksTypesUnderItsOwnKeys", "which is not the JDK's"),
    USES_A_COMMON_KEY("keepsOnlyTheJdksTypesUnderItsOwnKeys", "count is not under dev.gantry");

    final String test;
    final String reason;

    Fault(String test, String reason) {
      this.test = test;
      this.reason = reason;
    }
  }

  private static volatile Fault fault;

  @Test
  void aSoundHandlerPasses() {
    fault = null;
    Verdict.passesAll(AdderTest.class);
  }

  @ParameterizedTest
  @EnumSource
  void aFaultIsFound(Fault chosen) {
    fault = chosen;
    Verdict.fails(AdderTest.class, chosen.test, chosen.reason);
  }

  /** Adds a stream's length to a number, and counts its calls. */
  @RpcOpcodes(OPCODE)
  static final class Adder implements Handler {
    private final AtomicLong ownCount = new AtomicLong();
    private final List<Long> shared = new ArrayList<>();
    private volatile boolean spoiled;

    @Override
    public void serve(Call call) {
      try {
        add(call);
      } catch (OffloadException failure) {
        if (fault != Fault.SWALLOWS_FAILURES) {
          throw failure;
        }
      }
    }

    private void add(Call call) {
      if (fault == Fault.SENDS_FIRST) {
        call.send(_ -> {});
      } else if (fault == Fault.USES_ANOTHER_THREAD) {
        CompletableFuture.runAsync(call::lanes, Thread::startVirtualThread)
            .exceptionally(_ -> null)
            .join();
      }
      boolean inField = fault == Fault.KEEPS_THE_CALL_IN_A_FIELD || fault == Fault.KEEPS_LEFTOVERS;
      List<Long> numbers = inField ? shared : new ArrayList<>();
      List<Packet> packets = call.receive();
      if (fault == Fault.KEEPS_THE_CALL_IN_A_FIELD) {
        numbers.clear();
      } else if (fault == Fault.TRUSTS_A_SIZE) {
        assertEquals(packets.getFirst().getInt(0), new byte[packets.getFirst().getInt(0)].length);
      }
      packets.forEach(packet -> numbers.add(packet.getLong(0)));
      List<MemorySegment> streams =
          fault == Fault.TAKES_THE_OTHER_FORM ? call.receiveBuffers() : call.receiveBytes();
      spoiled |= fault == Fault.IS_SPOILED_BY_NO_BYTES && streams.getFirst().byteSize() == 0;
      if (spoiled) {
        throw new IllegalStateException("spoiled");
      }
      if (fault != Fault.RETURNS_EARLY) {
        answer(call, numbers, streams);
      }
      if (fault == Fault.KEEPS_LEFTOVERS) {
        numbers.clear();
      }
    }

    private void answer(Call call, List<Long> numbers, List<MemorySegment> streams) {
      long[] sums = new long[fault == Fault.KNOWS_32_LANES ? 32 : call.lanes()];
      String key = fault == Fault.USES_A_COMMON_KEY ? "count" : "dev.gantry.itests.count";
      AtomicLong count =
          fault == Fault.COUNTS_IN_A_FIELD
              ? ownCount
              : (AtomicLong) call.state().computeIfAbsent(key, _ -> new AtomicLong());
      if (fault == Fault.STORES_ITS_OWN_TYPE) {
        call.state().put("dev.gantry.itests.handlers", List.of(this));
      }
      long calls = count.incrementAndGet();
      call.send(
          packet -> {
            int lane = fault == Fault.ANSWERS_ALL_AS_THE_FIRST_LANE ? 0 : packet.lane();
            sums[lane] = numbers.get(lane) + streams.get(lane).byteSize();
            packet.setLong(0, sums[lane]);
            packet.setLong(1, calls);
          });
    }
  }

  /** The kit on it. */
  static class AdderTest extends HandlerConformance {
    @Override
    protected Handler newHandler() {
      return new Adder();
    }

    @Override
    protected List<Integer> opcodesOf(Handler handler) {
      if (fault == Fault.UNDECLARED || fault == Fault.NO_LETTER) {
        return List.of(fault == Fault.UNDECLARED ? OPCODE + 1 : 7);
      }
      return super.opcodesOf(handler);
    }

    @Override
    protected void kernel(Lane lane) {
      long lastCalls = 0;
      for (int round = 0; round < 2; round++) {
        lane.open(OPCODE);
        lane.send(lane.id());
        lane.sendBytes(new byte[3]);
        long[] answer = lane.receive();
        lane.close();
        assertEquals(lane.id() + 3, answer[0]);
        assertEquals(1, Long.signum(answer[1] - lastCalls));
        lastCalls = answer[1];
      }
    }
  }
}
