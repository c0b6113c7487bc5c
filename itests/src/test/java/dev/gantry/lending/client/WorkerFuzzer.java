package dev.gantry.lending.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.gantry.DeviceInfo;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.Offer;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.lending.wire.SharedNetwork;
import dev.gantry.lending.wire.Wire;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;

/** What a container does with a worker whose answers are the fuzzer's, cut into messages. */
public final class WorkerFuzzer {
  private static final DeviceInfo DEVICE =
      new DeviceInfo(0, "gpu", "", "", DeviceInfo.Kind.GPU, "", 1 << 20, 1, false, Map.of());
  private static final int GUARD = 0x5A;

  private WorkerFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws InterruptedException {
    LocalLink link = new LocalLink(() -> {});
    SharedNetwork network = new SharedNetwork(link.file, SharedNetwork.WORKER);
    Thread worker =
        Thread.ofPlatform().start(() -> answer(new Wire(network), link, ByteBuffer.wrap(input)));
    try (Arena arena = Arena.ofConfined()) {
      link.awaitWorker(Duration.ofMinutes(1));
      MemorySegment host = arena.allocate(24).fill((byte) GUARD);
      try {
        use(link, host.asSlice(8, 8));
      } catch (OffloadException refused) {
        assertFalse(refused.getMessage().contains("unexpected failure"), refused::getMessage);
      }
      assertEquals(
          List.of(GUARD, GUARD),
          List.of(
              (int) host.get(ValueLayout.JAVA_BYTE, 7), (int) host.get(ValueLayout.JAVA_BYTE, 16)));
    } finally {
      link.fail(_ -> "the input is over");
      worker.join();
      network.close(Duration.ZERO);
      link.letGo();
    }
  }

  private static void use(LocalLink link, MemorySegment host) {
    try (Device device = link.open(DEVICE);
        Queue queue = device.createQueue()) {
      long address = device.allocate(MemoryKind.DEVICE, 8, 8);
      device.allocate(MemoryKind.PINNED, 8, 8);
      queue.copyToHost(host.address(), address, 8);
      queue.fill(address, (byte) 1, 8);
      queue.await(queue.mark(), Long.MAX_VALUE);
      Program program = device.load(new DeviceImage("", "", host), 0);
      program.kernel("any").ifPresent(kernel -> kernel.preferredThreadsPerGroup(0));
      program
          .global("any")
          .ifPresent(global -> queue.copyToHost(host.address(), global.deviceAddress(), 8));
      queue.await(queue.mark(), Long.MAX_VALUE);
    }
  }

  /**
   * Each answer takes a byte for its kind, one for its subject, one for its size, and then its
   * body.
   */
  private static void answer(Wire wire, LocalLink link, ByteBuffer input) {
    wire.locked(
        () -> {
          new Offer("double", "", "", DEVICE).write(wire.begin(Protocol.OFFER, 0).putText("here"));
          wire.send(SharedNetwork.BORROWER);
        });
    ArrayDeque<Integer> asking = new ArrayDeque<>();
    wire.deliverTo(
        new Wire.Receiver() {
          @Override
          public void receive(int kind, int rank, int subject, Message body) {
            if (kind == Protocol.WORK) {
              asking.add(subject);
            }
          }

          @Override
          public void look() {}
        });
    while (link.failure() == null) {
      wire.await(_ -> !asking.isEmpty() || link.failure() != null, 0);
      if (input.remaining() < 3 || asking.isEmpty()) {
        link.fail(_ -> "the input is over");
        break;
      }
      int kind = input.get();
      // An answer on another channel would leave this one waiting, which only a timeout ends.
      int subject = asking.remove() + (input.get() < -120 ? 1000 : 0);
      byte[] body = new byte[Math.min(input.get() & 0x3F, input.remaining())];
      input.get(body);
      wire.locked(
          () -> {
            Message message =
                wire.begin(kind >= 0 || -kind == Protocol.PORT ? Protocol.DONE : -kind, subject);
            NativeMemory.segment(message.extend(body.length), body.length)
                .copyFrom(MemorySegment.ofArray(body));
            wire.send(SharedNetwork.BORROWER);
          });
    }
    wire.close();
  }
}
