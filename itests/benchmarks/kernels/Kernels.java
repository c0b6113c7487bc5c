import dev.gantry.api.Buffer;
import dev.gantry.api.Device;
import dev.gantry.api.Gantry;
import dev.gantry.api.Grid;
import dev.gantry.api.Launch;
import dev.gantry.api.Program;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/**
 * Times the kernels of an image, or with no argument the same work as parallel streams. work.h has
 * the same sizes, data and method.
 */
public final class Kernels {
  private static final int COUNT = 1 << 20;
  private static final int VECTOR_SIDE = 1024;
  private static final int PRODUCT_SIDE = 512;
  private static final int GROUP = 256;
  private static final int TILE = 16;

  /** A stream over single elements is many times slower. */
  private static final int CHUNK = 1 << 14;

  private static final float[] X = data(7);
  private static final float[] Y = data(5);
  private static final float[] OUT = data(3);
  private static double total;

  private Kernels() {}

  public static void main(String[] arguments) {
    if (arguments.length == 0) {
      withStreams();
      return;
    }
    try (Gantry gantry = Gantry.start()) {
      Path image = Path.of(arguments[0]);
      withGantry(gantry.deviceFor(image).load(image));
    }
  }

  private static void withGantry(Program program) {
    Buffer x = copyOf(program.device(), X);
    Buffer y = copyOf(program.device(), Y);
    Buffer out = copyOf(program.device(), OUT);
    Grid all = Grid.covering(COUNT, GROUP);
    measure("saxpy", program.kernel("saxpy").bind(all, COUNT, 2f, x, out), out, COUNT);
    measure("sum", program.kernel("sum").bind(all, COUNT, x, out), out, COUNT / GROUP);
    measure("tree-sum", program.kernel("tree_sum").bind(all, COUNT, x, out), out, COUNT / GROUP);
    Grid rows = Grid.covering(VECTOR_SIDE, 64);
    Object[] vector = {VECTOR_SIDE, x, y, out};
    measure("matrix-vector", program.kernel("matrix_vector").bind(rows, vector), out, VECTOR_SIDE);
    measure(
        "matrix-vector-any",
        program.kernel("matrix_vector_any_order").bind(rows, vector),
        out,
        VECTOR_SIDE);
    Grid tiles = new Grid(PRODUCT_SIDE / TILE, PRODUCT_SIDE / TILE, 1, TILE, TILE, 1, 0);
    measure(
        "matrix-product",
        program.kernel("matrix_product").bind(tiles, PRODUCT_SIDE, x, y, out),
        out,
        PRODUCT_SIDE * PRODUCT_SIDE);
    printLaunch(program.kernel("nothing").bind(Grid.SINGLE));
  }

  private static void withStreams() {
    measure("saxpy", () -> inParallel(COUNT / CHUNK).forEach(Kernels::saxpy), () -> totalOf(COUNT));
    for (String row : new String[] {"sum", "tree-sum"}) {
      measure(
          row,
          () -> total = inParallel(COUNT / CHUNK).mapToDouble(Kernels::sum).sum(),
          () -> total);
    }
    for (String row : new String[] {"matrix-vector", "matrix-vector-any"}) {
      measure(
          row,
          () -> inParallel(VECTOR_SIDE).forEach(Kernels::rowTimesVector),
          () -> totalOf(VECTOR_SIDE));
    }
    measure(
        "matrix-product",
        () -> inParallel(PRODUCT_SIDE).forEach(Kernels::rowTimesMatrix),
        () -> totalOf(PRODUCT_SIDE * PRODUCT_SIDE));
  }

  private static IntStream inParallel(int count) {
    return IntStream.range(0, count).parallel();
  }

  private static void saxpy(int chunk) {
    for (int index = chunk * CHUNK; index < (chunk + 1) * CHUNK; index++) {
      OUT[index] += 2 * X[index];
    }
  }

  private static double sum(int chunk) {
    float own = 0;
    for (int index = chunk * CHUNK; index < (chunk + 1) * CHUNK; index++) {
      own += X[index];
    }
    return own;
  }

  private static void rowTimesVector(int row) {
    float own = 0;
    for (int column = 0; column < VECTOR_SIDE; column++) {
      own += X[row * VECTOR_SIDE + column] * Y[column];
    }
    OUT[row] = own;
  }

  private static void rowTimesMatrix(int row) {
    float[] own = new float[PRODUCT_SIDE];
    for (int k = 0; k < PRODUCT_SIDE; k++) {
      float factor = X[row * PRODUCT_SIDE + k];
      for (int column = 0; column < PRODUCT_SIDE; column++) {
        own[column] += factor * Y[k * PRODUCT_SIDE + column];
      }
    }
    System.arraycopy(own, 0, OUT, row * PRODUCT_SIDE, PRODUCT_SIDE);
  }

  private static void printLaunch(Launch launch) {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    Runnable thousand =
        () -> {
          for (int count = 0; count < 1000; count++) {
            launch.run();
          }
        };
    double nanos = best(thousand) / 1000;
    long before = threads.getCurrentThreadAllocatedBytes();
    thousand.run();
    long bytes = threads.getCurrentThreadAllocatedBytes() - before;
    System.err.printf(
        "a launch of one thread takes %.0f ns, and 1,000 allocate %d bytes%n", nanos, bytes);
  }

  private static void measure(String row, Launch launch, Buffer out, int outputs) {
    measure(
        row,
        launch::run,
        () -> {
          out.read(MemorySegment.ofArray(OUT));
          return totalOf(outputs);
        });
  }

  private static void measure(String row, Runnable call, DoubleSupplier result) {
    call.run();
    double first = result.getAsDouble();
    System.out.printf("%s %.0f %.0f%n", row, best(call), first);
  }

  private static double best(Runnable call) {
    double best = Double.MAX_VALUE;
    for (int sample = 0; sample < 30; sample++) {
      long start = System.nanoTime();
      long elapsed = 0;
      int calls = 0;
      for (; elapsed < 20_000_000; calls++, elapsed = System.nanoTime() - start) {
        call.run();
      }
      best = Math.min(best, (double) elapsed / calls);
    }
    return best;
  }

  private static double totalOf(int outputs) {
    return IntStream.range(0, outputs).mapToDouble(index -> OUT[index]).sum();
  }

  private static Buffer copyOf(Device device, float[] values) {
    return device.allocate(4L * values.length).write(MemorySegment.ofArray(values));
  }

  private static float[] data(int period) {
    float[] values = new float[COUNT];
    for (int index = 0; index < COUNT; index++) {
      values[index] = index % period;
    }
    return values;
  }
}
