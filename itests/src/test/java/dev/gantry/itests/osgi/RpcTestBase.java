package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.ErrorCode;
import dev.gantry.api.Buffer;
import dev.gantry.api.Graph;
import dev.gantry.api.Grid;
import dev.gantry.api.Kernel;
import dev.gantry.api.Launch;
import dev.gantry.api.Program;
import dev.gantry.api.Queue;
import dev.gantry.spi.rpc.Handler;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;

/** Plain kernels that call handlers which the tests register. */
public abstract class RpcTestBase extends ApiTestBase {
  protected static final int FIRST = 't' << 24;
  protected static final int SECOND = FIRST | 1;
  protected static final Handler DOUBLING =
      call -> call.reply(packet -> packet.setLong(0, 2 * packet.getLong(0)));

  /** Returns itests/src/test/fixtures/kernels/callers.c, loaded on the device under test. */
  protected abstract Program callers();

  protected abstract int lanes();

  @Test
  public void lanesExchangePacketsAndStreams() {
    Program program = callers();
    AtomicInteger widest = new AtomicInteger();
    register(
        call -> {
          widest.accumulateAndGet(call.lanes(), Math::max);
          DOUBLING.serve(call);
        },
        FIRST);
    long[] values = LongStream.range(0, 300).toArray();
    Buffer buffer = words(program.device(), values);
    program.kernel("ask").run(Grid.of(3, 100), FIRST, buffer);
    buffer.read(MemorySegment.ofArray(values));
    assertArrayEquals(LongStream.range(0, 300).map(value -> 2 * value).toArray(), values);
    assertEquals(lanes(), widest.get());

    register(call -> call.sendBytes(twice(call.receiveBytes())), SECOND);
    register(call -> call.sendBuffers(twice(call.receiveBuffers())), SECOND + 1);
    for (int asBuffer = 0; asBuffer < 2; asBuffer++) {
      checkEcho(program, asBuffer, 70, 7);
      checkEcho(program, asBuffer, 3, 2501);
    }
  }

  @Test
  public void aFailedCallEndsItsLaunchAndTheDeviceGoesOn() {
    Program program = callers();
    Kernel endless = program.kernel("ask_until_told");
    assertEquals(
        "kernel ask_until_told: no handler serves opcode 0x74000000 ('t' << 24 | 0)",
        fails(ErrorCode.UNSUPPORTED, () -> endless.run(Grid.of(5, 70), FIRST)));
    register(_ -> Integer.parseInt("many"), FIRST);
    register(DOUBLING, SECOND);
    Queue queue = program.device().newQueue().launch(endless.bind(Grid.of(5, 70), FIRST));
    String message = fails(ErrorCode.UNKNOWN, queue::finish);
    assertTrue(
        message.matches(".*the handler \\S+RpcTestBase.* failed on opcode 0x74000000 .*\"many\""),
        message);
    assertTrue(
        fails(ErrorCode.UNKNOWN, () -> program.kernel("leave").run(Grid.SINGLE))
            .endsWith("the kernel called exit(3)"));

    Buffer value = words(program.device(), 1);
    Launch launch = program.kernel("ask").bind(Grid.SINGLE, SECOND, value);
    Graph graph = program.device().newGraph();
    graph.launch(launch, graph.launch(launch));
    program.device().newQueue().launch(launch).replay(graph).replay(graph).finish();
    assertEquals(32, word(value));
  }

  @Test
  public void aBlockedCallHoldsUpNeitherOtherPortsNorAFailure() {
    Kernel both = callers().kernel("ask_both");
    CompletableFuture<Void> blocked = new CompletableFuture<Void>().orTimeout(60, TimeUnit.SECONDS);
    CompletableFuture<Void> other = new CompletableFuture<Void>().orTimeout(60, TimeUnit.SECONDS);
    register(meeting(blocked, other), FIRST);
    register(meeting(other, blocked), SECOND);
    both.run(Grid.of(2, 1), FIRST, SECOND);

    CompletableFuture<Void> entered = new CompletableFuture<Void>().orTimeout(60, TimeUnit.SECONDS);
    CompletableFuture<Void> never = new CompletableFuture<Void>().orTimeout(60, TimeUnit.SECONDS);
    register(meeting(entered, never), SECOND + 1);
    register(call -> call.allocate(entered.thenApply(_ -> -1).join()), SECOND + 2);
    fails(ErrorCode.INVALID_SIZE, () -> both.run(Grid.of(2, 1), SECOND + 1, SECOND + 2));
    assertFalse(never.isDone());
    both.run(Grid.of(2, 1), FIRST, SECOND);
    never.complete(null);
  }

  protected ServiceRegistration<Handler> register(Handler handler, int opcode) {
    return context.registerService(
        Handler.class, handler, FrameworkUtil.asDictionary(Map.of(Handler.OPCODES, opcode)));
  }

  private static Handler meeting(CompletableFuture<Void> arrived, CompletableFuture<Void> awaited) {
    return call -> {
      arrived.complete(null);
      awaited.join();
      DOUBLING.serve(call);
    };
  }

  private static List<MemorySegment> twice(List<MemorySegment> streams) {
    List<MemorySegment> answers = new ArrayList<>();
    for (MemorySegment stream : streams) {
      MemorySegment answer = MemorySegment.ofArray(new byte[2 * (int) stream.byteSize()]);
      answer.copyFrom(stream).asSlice(stream.byteSize()).copyFrom(stream);
      answers.add(answer);
    }
    return answers;
  }

  /** The longer answers do not fit their rows. */
  private static void checkEcho(Program program, int asBuffer, int threads, int step) {
    int rowBytes = threads * step;
    byte[] before = new byte[threads * rowBytes];
    new Random(1).nextBytes(before);
    Buffer rows = program.device().allocate(before.length).write(MemorySegment.ofArray(before));
    Buffer sizes = words(program.device(), new long[threads]);
    program
        .kernel("echo")
        .run(Grid.of(1, threads), SECOND + asBuffer, asBuffer, step, rowBytes, rows, sizes);
    byte[] wanted = before.clone();
    for (int thread = 0; thread < threads; thread++) {
      int sent = thread * step;
      int row = thread * rowBytes;
      System.arraycopy(before, row, wanted, row + sent, Math.min(sent, rowBytes - sent));
      assertEquals(2L * sent, word(sizes.slice(8L * thread, 8)));
    }
    byte[] after = new byte[before.length];
    rows.read(MemorySegment.ofArray(after));
    assertArrayEquals(wanted, after);
  }
}
