package dev.gantry.tck;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.rpc.Handler;
import dev.gantry.tck.Warp.Action;
import dev.gantry.tck.Warp.Step;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Serves one warp's calls on this thread, with at most one mishap. It throws what went wrong. */
final class KernelRun {
  private static final int NEVER = -1;

  final CallingImage image;

  /** The opcodes that were opened. */
  final Set<Integer> opcodes = new HashSet<>();

  /** The kernel's steps between opening and closing, over all its calls. */
  final List<Action> steps = new ArrayList<>();

  private final Warp warp;
  private int leavingStep = NEVER;
  private int damagedStep = NEVER;
  private UnaryOperator<byte[]> damage = UnaryOperator.identity();
  private int pausedStep = NEVER;
  private Runnable pause = () -> {};

  private boolean trusted;
  private boolean damaged;
  private boolean gone;
  private @Nullable AssertionError disagreement;

  KernelRun(CallingImage image, Warp warp) {
    this.image = image;
    this.warp = warp;
  }

  KernelRun leavingAt(int step) {
    leavingStep = step;
    return this;
  }

  /** Changes what each lane sends in a step. The run ends with that call. */
  KernelRun damaging(int step, UnaryOperator<byte[]> change) {
    damagedStep = step;
    damage = change;
    return this;
  }

  KernelRun pausingAt(int step, Runnable meanwhile) {
    pausedStep = step;
    pause = meanwhile;
    return this;
  }

  /** Asks for a handler for each call. */
  KernelRun serve(Supplier<Handler> handlers) {
    try (warp) {
      for (Step first = warp.next(); first.action() != Action.END; first = warp.next()) {
        if (first.action() != Action.OPEN && first.action() != Action.OPEN_TRUSTED) {
          throw new AssertionError(
              "the kernel takes the step " + first.action() + " outside a call");
        }
        trusted = first.action() == Action.OPEN_TRUSTED;
        opcodes.add(first.opcode());
        judge(first.opcode(), attempt(handlers.get(), first.opcode()));
        if (gone || damaged) {
          break;
        }
        warp.release();
      }
    }
    return this;
  }

  /** Takes the step that the handler expects of the kernel, and returns what the lanes sent. */
  List<byte[]> step(Action expected) {
    int number = steps.size();
    steps.add(expected);
    if (number == pausedStep) {
      pause.run();
    }
    if (!gone && number != leavingStep) {
      try {
        List<byte[]> data = require(expected, "the handler waits for its step " + expected).data();
        boolean hit = number == damagedStep && !trusted;
        damaged |= hit;
        return hit ? data.stream().map(damage).toList() : data;
      } catch (AssertionError mismatch) {
        disagreement = mismatch;
      }
    }
    gone = true;
    throw new OffloadException(ErrorCode.UNKNOWN, "the kernel has gone");
  }

  void answer(Action expected, List<byte[]> data) {
    step(expected);
    warp.answer(data);
  }

  private @Nullable Throwable attempt(Handler handler, int opcode) {
    try (SimulatedCall call = new SimulatedCall(this, opcode, warp.lanes())) {
      handler.serve(call);
      return null;
    } catch (Throwable thrown) {
      return thrown;
    }
  }

  /** A damaged call may be answered in any way or fail, but not by an Error such as no memory. */
  private void judge(int opcode, @Nullable Throwable thrown) {
    String call = "opcode 0x%08x".formatted(opcode);
    if (damaged) {
      if (thrown instanceof Error) {
        throw new AssertionError("a damaged call of " + call + " caused " + thrown, thrown);
      }
    } else if (disagreement != null) {
      throw new AssertionError(call + ": " + disagreement.getMessage(), disagreement);
    } else if (gone) {
      if (!(thrown instanceof OffloadException)) {
        throw new AssertionError(
            call + ": the kernel had gone, and the handler did not let that failure pass", thrown);
      }
    } else if (thrown != null) {
      throw new AssertionError(call + ": the handler threw " + thrown, thrown);
    } else {
      require(Action.CLOSE, "the handler of " + call + " has returned");
    }
  }

  private Step require(Action expected, String situation) {
    Step step = warp.next();
    if (step.action() != expected) {
      throw new AssertionError("the kernel takes the step " + step.action() + ", but " + situation);
    }
    return step;
  }
}
