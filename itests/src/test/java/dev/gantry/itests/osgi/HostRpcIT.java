package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.ErrorCode;
import dev.gantry.api.Buffer;
import dev.gantry.api.Grid;
import dev.gantry.api.Kernel;
import dev.gantry.api.Program;
import dev.gantry.api.Queue;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.ExampleBundle;
import dev.gantry.itests.Sample;
import dev.gantry.spi.rpc.Handler;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;

/** Calls from plain kernels on the host device, and handlers that come and go. */
public class HostRpcIT extends RpcTestBase {
  private static final int NEXT_TICKET = 'x' << 24;

  @Override
  protected Program callers() {
    return device(0).load(Checkout.hostImage(Checkout.CALLERS));
  }

  @Override
  protected int lanes() {
    return 1;
  }

  @Test
  public void theServerStartsOnlyWhenNeededAndSleepsBetweenKernels() throws InterruptedException {
    Set<Thread> before = serverThreads();
    kernels(device(0)).kernel("nothing").run(Grid.SINGLE);
    assertTrue(before.containsAll(serverThreads()));
    register(DOUBLING, FIRST);
    assertEquals(6, ask(callers(), FIRST));
    Set<Thread> ours = serverThreads();
    ours.removeAll(before);
    assertFalse(ours.isEmpty());
    for (Thread thread : ours) {
      for (int tries = 0; tries < 3000 && !isAtRest(thread); tries++) {
        Thread.sleep(10);
      }
      assertTrue(isAtRest(thread), () -> Arrays.toString(thread.getStackTrace()));
    }
  }

  @Test
  public void rankingSettlesAConflictAndARemovedHandlerIsMissed() {
    Program program = callers();
    ServiceRegistration<Handler> older = register(DOUBLING, FIRST);
    ServiceRegistration<Handler> newer = register(call -> call.reply(_ -> {}), FIRST);
    assertEquals(6, ask(program, FIRST));
    newer.setProperties(
        FrameworkUtil.asDictionary(Map.of(Handler.OPCODES, FIRST, Constants.SERVICE_RANKING, 1)));
    assertEquals(3, ask(program, FIRST));
    newer.unregister();
    assertEquals(6, ask(program, FIRST));
    older.unregister();
    assertTrue(fails(ErrorCode.UNSUPPORTED, () -> ask(program, FIRST)).endsWith(" any more"));
  }

  /** A container's own update stops the bundle first, so for a moment nobody serves. */
  @Test
  public void manyCallsSurviveUpdatesAndTheOldVersionGoes() throws Exception {
    Bundle handler = start(ExampleBundle.HANDLER.jar());
    Kernel ask = callers().kernel("ask");
    int perThread = Sample.count(125_000);
    List<Future<long[]>> results = new ArrayList<>();
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      for (int thread = 0; thread < 8; thread++) {
        results.add(
            threads.submit(
                () -> {
                  long[] tickets = new long[perThread];
                  Buffer buffer = words(device(0), tickets);
                  ask.run(Grid.of(perThread / 1000, 1000), NEXT_TICKET, buffer);
                  buffer.read(MemorySegment.ofArray(tickets));
                  return tickets;
                }));
      }
      while (!results.stream().allMatch(Future::isDone)) {
        handler.update(Files.newInputStream(ExampleBundle.HANDLER.jar()));
        Thread.sleep(20);
      }
    }
    assertArrayEquals(
        LongStream.range(0, 8L * perThread).toArray(),
        results.stream().map(Future::resultNow).flatMapToLong(LongStream::of).sorted().toArray());
    assertCollected(uninstall(handler));
  }

  @Test
  public void stoppingTheServerFailsLaunchesUntilItIsBack() throws BundleException {
    Program program = callers();
    CompletableFuture<Void> called = new CompletableFuture<Void>().orTimeout(60, TimeUnit.SECONDS);
    register(call -> call.reply(_ -> called.complete(null)), FIRST);
    register(DOUBLING, SECOND);
    Queue queue =
        device(0).newQueue().launch(program.kernel("ask_until_told").bind(Grid.SINGLE, FIRST));
    called.join();
    Bundle server = bundle("dev.gantry.rpc");
    server.stop();
    assertTrue(
        fails(ErrorCode.UNINITIALIZED, queue::finish).endsWith("the rpc bundle was stopped"));
    fails(ErrorCode.UNINITIALIZED, () -> ask(program, SECOND));
    server.start();
    assertEquals(6, ask(program, SECOND));
  }

  private static long ask(Program program, int opcode) {
    Buffer value = words(program.device(), 3);
    program.kernel("ask").run(Grid.SINGLE, opcode, value);
    return word(value);
  }

  /** A thread that waits with no time limit takes no processor. */
  private static boolean isAtRest(Thread thread) {
    return thread.getState() == Thread.State.WAITING || !thread.isAlive();
  }

  private static Set<Thread> serverThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("gantry-rpc"))
        .collect(Collectors.toSet());
  }
}
