package dev.gantry.lending.server;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.itests.doubles.DriverDouble;
import dev.gantry.itests.doubles.Stand;
import dev.gantry.lending.wire.Failures;
import dev.gantry.lending.wire.Job;
import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.MirrorEnd;
import dev.gantry.lending.wire.Network;
import dev.gantry.lending.wire.Offer;
import dev.gantry.lending.wire.ProcessEnd;
import dev.gantry.spi.RemoteAccess;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * The messages between ranks: greetings, offers, mirrors, and a server's commands for a double. The
 * double throws where an address is not its own, which a real device leaves to the runtime's
 * checks.
 */
public final class MessageFuzzer {
  private static final int POLLS = 20;
  private static final long PROCESS = Arena.global().allocate(3 * Long.BYTES, Long.BYTES).address();

  /** Delivers one message, takes whatever is sent, and then breaks, so that no wait lasts. */
  private static final class BriefNetwork implements Network {
    private byte[] message;
    private int polls;

    BriefNetwork(byte[] message) {
      this.message = message;
    }

    @Override
    public int rank() {
      return 0;
    }

    @Override
    public int size() {
      return 3;
    }

    @Override
    public long send(long address, int sizeBytes, int rank, int tag) {
      return 1;
    }

    @Override
    public long receive(long address, int sizeBytes, int rank, int tag) {
      if (tag != 0 || message == null) {
        return tag;
      }
      NativeMemory.segment(address, sizeBytes)
          .fill((byte) 0)
          .copyFrom(MemorySegment.ofArray(message));
      message = null;
      return 1;
    }

    @Override
    public boolean isComplete(long request) {
      if (++polls > POLLS) {
        throw new OffloadException(ErrorCode.BACKEND_FAILURE, "the network is gone");
      }
      return request != 0;
    }

    @Override
    public void cancel(long request) {
      throw new AssertionError("nobody leaves");
    }

    @Override
    public void close(Duration limit) {
      throw new AssertionError("nobody leaves");
    }
  }

  private static final ServingProcess SERVING = new ServingProcess(PROCESS);

  private MessageFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    for (Consumer<Message> reader :
        List.<Consumer<Message>>of(
            Offer::read,
            from -> Failures.read(from, 1),
            MessageFuzzer::mirror,
            MessageFuzzer::work)) {
      try (Message message = new Message()) {
        NativeMemory.segment(message.extend(input.length), input.length)
            .copyFrom(MemorySegment.ofArray(input));
        reader.accept(message);
      } catch (OffloadException refused) {
        requireClear(refused);
      }
    }
    Job job = new Job(new BriefNetwork(input), "1", false, 1);
    try {
      job.meet();
    } catch (OffloadException refused) {
      requireClear(refused);
    } finally {
      job.wire.close();
      job.offers().values().forEach(Message::close);
    }
  }

  private static void mirror(Message message) {
    RemoteAccess.Layout layout = MirrorEnd.read(message);
    if (layout.sizeBytes() < 1 << 20) {
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment block = arena.allocate(layout.sizeBytes() + Long.BYTES, Long.BYTES);
        MirrorEnd end = new MirrorEnd(1, block.address(), layout, true);
        end.receivePort(message);
        end.receiveWord(message);
        assertEquals(0, block.get(ValueLayout.JAVA_LONG_UNALIGNED, layout.sizeBytes()));
      }
    }
  }

  private static void work(Message message) {
    DriverDouble driver = new DriverDouble();
    driver.limitMemoryTo(1 << 20);
    driver.refuseBadFrees();
    LentDevice device =
        new LentDevice(driver, new Offer("double", "", "", driver.devices().getFirst()));
    device.open();
    Server server =
        new Server(
            new Job(new BriefNetwork(null), "1", true, 1),
            List.of(device),
            SERVING,
            new ProcessEnd(Stand.context()));
    server.wire.deliverTo(server);
    Interpreter interpreter = new Interpreter(server, server.queue(0, true));
    requireClear(interpreter.run(message, 1, device, null));
    interpreter.reply.close();
    server.wire.close();
  }

  private static void requireClear(OffloadException failure) {
    if (failure != null && failure.code() == ErrorCode.UNKNOWN) {
      throw new AssertionError(failure);
    }
  }
}
