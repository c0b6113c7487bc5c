package dev.gantry.measurements;

import dev.gantry.api.Device;
import dev.gantry.api.Gantry;
import dev.gantry.api.Graph;
import dev.gantry.api.Grid;
import dev.gantry.api.Kernel;
import dev.gantry.api.Launch;
import dev.gantry.api.Queue;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** A small kernel on the host device: alone, a hundred times through a queue, and as graphs. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
public class LaunchBenchmark {
  private static final int KERNELS = 100;
  private static final Path IMAGE = Path.of("kernels.so").toAbsolutePath();
  private static final MethodHandle BARE =
      Linker.nativeLinker()
          .downcallHandle(
              SymbolLookup.libraryLookup(IMAGE, Arena.global()).findOrThrow("_Z9incrementPl"),
              FunctionDescriptor.ofVoid(ValueLayout.JAVA_LONG));

  private final long bareCounter = Arena.global().allocate(Long.BYTES).address();
  private final Launch[] launches = new Launch[KERNELS];
  private Queue queue;
  private Graph chain;
  private Graph independent;

  @Setup
  public void open() {
    Device device = Gantry.start().devices().getFirst();
    Kernel increment = device.load(IMAGE).kernel("increment");
    queue = device.newQueue();
    chain = device.newGraph();
    independent = device.newGraph();
    Graph.Node[] previous = {};
    for (int index = 0; index < KERNELS; index++) {
      launches[index] = increment.bind(Grid.SINGLE, device.allocate(Long.BYTES));
      previous = new Graph.Node[] {chain.launch(launches[index], previous)};
      independent.launch(launches[index]);
    }
  }

  @Benchmark
  public void bareDowncall() throws Throwable {
    BARE.invokeExact(bareCounter);
  }

  @Benchmark
  public void launch() {
    launches[0].run();
  }

  @Benchmark
  public void hundredOneByOne() {
    for (Launch launch : launches) {
      queue.launch(launch);
    }
    queue.finish();
  }

  @Benchmark
  public void hundredAsChain() {
    queue.replay(chain).finish();
  }

  @Benchmark
  public void hundredIndependent() {
    queue.replay(independent).finish();
  }
}
