package dev.gantry.tck;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.DeviceInfo;
import dev.gantry.spi.rpc.Handler;
import dev.gantry.spi.rpc.RpcOpcodes;
import dev.gantry.tck.Warp.Action;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The contract of a {@link Handler}. It needs no device: the test plays the kernel in Java.
 *
 * {@snippet :
 * class DoublerTest extends HandlerConformance {
 *   protected Handler newHandler() {
 *     return new Doubler();
 *   }
 *
 *   protected void kernel(Lane lane) {
 *     assertEquals(2 * lane.id(), lane.exchange('x' << 24, lane.id())[0]);
 *   }
 * }
 * }
 */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class HandlerConformance {
  /** A handler may make one call wait for another, so a paused call goes on after this long. */
  private static final long PAUSE_MILLIS = 200;

  private final Misuses misuses = new Misuses();
  private final AtomicInteger laneIds = new AtomicInteger();

  /** For a handler's test class. */
  protected HandlerConformance() {}

  /** Returns a new handler. A second one in a test stands for its next version. */
  protected abstract Handler newHandler();

  /**
   * Makes the calls of one of a kernel's threads, and asserts what they answer. It runs many times,
   * on many lanes at once, and is sometimes stopped midway.
   */
  protected abstract void kernel(Lane lane);

  /** Returns a handler's opcodes. By default they are those of its class's {@link RpcOpcodes}. */
  protected List<Integer> opcodesOf(Handler handler) {
    return DeclaredOpcodes.of(handler.getClass());
  }

  @AfterEach
  final void noCallWasMisused() {
    misuses.requireNone();
  }

  @Test
  final void declaresItsOpcodesUnderALetter() {
    Handler handler = newHandler();
    List<Integer> declared = opcodesOf(handler);
    for (int opcode : declared) {
      int owner = opcode >>> 24;
      assertTrue(
          owner < 128 && Character.isLetter(owner),
          "the top byte of opcode 0x%08x is not a letter".formatted(opcode));
    }
    for (int opcode : rehearse(handler).opcodes) {
      assertTrue(declared.contains(opcode), "opcode 0x%08x is not declared".formatted(opcode));
    }
  }

  @Test
  final void servesEachLaneOfAnyWarpOnAnyDevice() {
    Handler handler = newHandler();
    run(image(DeviceInfo.Kind.CPU), 1).serve(() -> handler);
    CallingImage image = image(DeviceInfo.Kind.GPU);
    for (int lanes : List.of(1, 64, 3, 32)) {
      run(image, lanes).serve(() -> handler);
    }
  }

  @Test
  final void eachOpcodeStartsWithAReceiveAndLetsItsFailurePass() {
    Handler handler = newHandler();
    for (int opcode : opcodesOf(handler)) {
      Warp warp = new Warp(1, laneIds::incrementAndGet, lane -> lane.open(opcode));
      new KernelRun(image(DeviceInfo.Kind.GPU), warp).leavingAt(0).serve(() -> handler);
    }
  }

  @Test
  final void goesOnAfterAKernelHasGoneAtAnyStep() {
    Handler handler = newHandler();
    int steps = rehearse(handler).steps.size();
    for (int step = 0; step < steps; step++) {
      CallingImage image = image(DeviceInfo.Kind.GPU);
      run(image, 2).leavingAt(step).serve(() -> handler);
      // Another thread shows a lock that was never released.
      Threads.runAll(1, _ -> run(image, 2).serve(() -> handler));
    }
  }

  @Test
  final void goesOnAfterAPacketOfImpossibleNumbers() {
    damageEach(
        Set.of(Action.SEND),
        LongStream.of(0, -1, Integer.MAX_VALUE, Long.MAX_VALUE)
            .mapToObj(HandlerConformance::packetOf)
            .toList());
  }

  @Test
  final void goesOnAfterAStreamThatIsEmptyOrShort() {
    damageEach(
        Set.of(Action.SEND_BYTES, Action.SEND_BUFFER),
        List.of(_ -> new byte[0], bytes -> Arrays.copyOf(bytes, Math.max(0, bytes.length - 1))));
  }

  @Test
  final void otherCallsComeBetweenAnyTwoSteps() {
    Handler handler = newHandler();
    int steps = rehearse(handler).steps.size();
    CallingImage image = image(DeviceInfo.Kind.GPU);
    for (int step = 0; step < steps; step++) {
      List<CompletableFuture<Void>> others = new ArrayList<>();
      Runnable meanwhile =
          () -> {
            others.add(Threads.start(() -> run(image, 3).serve(() -> handler)));
            others
                .getLast()
                .handle((_, _) -> true)
                .completeOnTimeout(false, PAUSE_MILLIS, TimeUnit.MILLISECONDS)
                .join();
          };
      run(image, 2).pausingAt(step, meanwhile).serve(() -> handler);
      others.forEach(Threads::join);
    }
  }

  @Test
  final void servesSeveralThreadsAtOnce() {
    Handler handler = newHandler();
    CallingImage image = image(DeviceInfo.Kind.GPU);
    Threads.runAll(
        4,
        thread -> {
          for (int round = 0; round < 25; round++) {
            run(image, 1 + thread).serve(() -> handler);
          }
        });
  }

  @Test
  final void aNewVersionTakesOverBetweenAnyTwoCalls() {
    run(image(DeviceInfo.Kind.GPU), 2).serve(this::newHandler);
  }

  @Test
  final void keepsOnlyTheJdksTypesUnderItsOwnKeys() {
    Handler handler = newHandler();
    // The first two parts of a package name its owner.
    String owner = handler.getClass().getPackageName().replaceFirst("^([^.]*\\.[^.]*).*", "$1");
    CallingImage image = image(DeviceInfo.Kind.GPU);
    Runnable check =
        () ->
            image.state.forEach(
                (key, value) -> {
                  assertTrue(key.startsWith(owner), "the key " + key + " is not under " + owner);
                  requireJdkTypes(value, Collections.newSetFromMap(new IdentityHashMap<>()));
                });
    run(image, 2)
        .serve(
            () -> {
              check.run();
              return handler;
            });
    check.run();
  }

  private void damageEach(Set<Action> actions, List<UnaryOperator<byte[]>> damages) {
    Handler handler = newHandler();
    List<Action> steps = rehearse(handler).steps;
    for (int step = 0; step < steps.size(); step++) {
      if (actions.contains(steps.get(step))) {
        CallingImage image = image(DeviceInfo.Kind.GPU);
        for (UnaryOperator<byte[]> damage : damages) {
          run(image, 2).damaging(step, damage).serve(() -> handler);
        }
        Threads.runAll(1, _ -> run(image, 2).serve(() -> handler));
      }
    }
  }

  /** Runs the kernel once, to learn its steps. */
  private KernelRun rehearse(Handler handler) {
    KernelRun run = run(image(DeviceInfo.Kind.GPU), 2).serve(() -> handler);
    assertFalse(run.steps.isEmpty(), "the test's kernel makes no call");
    return run;
  }

  private KernelRun run(CallingImage image, int lanes) {
    return new KernelRun(image, new Warp(lanes, laneIds::incrementAndGet, this::kernel));
  }

  private CallingImage image(DeviceInfo.Kind kind) {
    return new CallingImage(SimulatedDevice.describe(0, kind), misuses);
  }

  private static UnaryOperator<byte[]> packetOf(long word) {
    long[] words = new long[Warp.PACKET_WORDS];
    Arrays.fill(words, word);
    return _ -> MemorySegment.ofArray(words).toArray(ValueLayout.JAVA_BYTE);
  }

  private static void requireJdkTypes(@Nullable Object value, Set<Object> seen) {
    if (value == null || !seen.add(value)) {
      return;
    }
    ClassLoader loader = value.getClass().getClassLoader();
    assertTrue(
        loader == null || loader.equals(ClassLoader.getPlatformClassLoader()),
        "the image's state holds a " + value.getClass().getName() + ", which is not the JDK's");
    Collection<?> parts =
        switch (value) {
          case Collection<?> collection -> collection;
          case Map<?, ?> map -> List.of(map.keySet(), map.values());
          case Object[] array -> Arrays.asList(array);
          case Optional<?> optional -> optional.stream().toList();
          case AtomicReference<?> reference -> Collections.singleton(reference.get());
          default -> List.of();
        };
    parts.forEach(part -> requireJdkTypes(part, seen));
  }
}
