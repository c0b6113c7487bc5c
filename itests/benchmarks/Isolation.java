import dev.gantry.MemoryKind;
import dev.gantry.api.Buffer;
import dev.gantry.api.Device;
import dev.gantry.api.Gantry;
import dev.gantry.api.Grid;
import dev.gantry.api.Launch;
import dev.gantry.api.Queue;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Prints the best nanoseconds of a launch and of bulk copies, and what a worker uses if there is
 * one.
 */
public final class Isolation {
  private static final long BULK_BYTES = 128 << 20;
  private static final Duration IDLE = Duration.ofSeconds(10);

  private Isolation() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path image = Path.of(arguments[0]);
    try (Gantry gantry = Gantry.start()) {
      Device device = gantry.deviceFor(image);
      long start = System.nanoTime();
      Buffer counter = device.allocate(Long.BYTES);
      System.out.println("first-use " + (System.nanoTime() - start));
      Launch launch = device.load(image).kernel("increment").bind(Grid.SINGLE, counter);
      Queue queue = device.newQueue();
      printBest("launch", launch::run, 300, 10_000);
      printBest("queued-launch", () -> queue.launch(launch).finish(), 100, 10_000);
      for (ProcessHandle worker : ProcessHandle.current().children().toList()) {
        printIdleUse(worker);
      }

      Buffer bulk = device.allocate(BULK_BYTES);
      Buffer pinned = device.allocate(MemoryKind.PINNED, BULK_BYTES);
      MemorySegment host = Arena.ofAuto().allocate(BULK_BYTES);
      pinned.write(host);
      printBest("write", () -> bulk.write(host), 10, 1);
      printBest("read", () -> bulk.read(host), 10, 1);
      printBest("queued-copy", () -> queue.copy(bulk, pinned).finish(), 10, 1);
    }
  }

  private static void printBest(String row, Runnable call, int rounds, int calls) {
    long best = Long.MAX_VALUE;
    for (int round = 0; round < rounds; round++) {
      long start = System.nanoTime();
      for (int count = 0; count < calls; count++) {
        call.run();
      }
      best = Math.min(best, (System.nanoTime() - start) / calls);
    }
    System.out.println(row + " " + best);
  }

  private static void printIdleUse(ProcessHandle worker) throws IOException, InterruptedException {
    Thread.sleep(1000);
    Duration before = worker.info().totalCpuDuration().orElseThrow();
    Thread.sleep(IDLE);
    long pages =
        Long.parseLong(Files.readString(Path.of("/proc/" + worker.pid() + "/statm")).split(" ")[1]);
    System.err.printf(
        "an idle worker has %.0f MB resident, and took %d ms of processor time in %d s%n",
        pages * 4096 / 1e6,
        worker.info().totalCpuDuration().orElseThrow().minus(before).toMillis(),
        IDLE.toSeconds());
  }
}
