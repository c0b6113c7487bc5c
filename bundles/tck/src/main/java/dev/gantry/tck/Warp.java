package dev.gantry.tck;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Runs a test's kernel on a virtual thread for each lane, and gathers the lanes' steps. */
final class Warp implements AutoCloseable {
  static final int PACKET_WORDS = 8;
  private static final byte[] NOTHING = {};

  /** What a kernel does. */
  enum Action {
    OPEN,
    OPEN_TRUSTED,
    SEND,
    RECEIVE,
    SEND_BYTES,
    RECEIVE_BYTES,
    SEND_BUFFER,
    RECEIVE_BUFFER,
    CLOSE,
    END;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A step of all lanes, with what each has sent. */
  record Step(Action action, int opcode, List<byte[]> data) {}

  private final List<RunningLane> lanes = new ArrayList<>();

  Warp(int laneCount, IntSupplier ids, Consumer<Lane> kernel) {
    for (int index = 0; index < laneCount; index++) {
      lanes.add(new RunningLane(ids.getAsInt(), kernel));
    }
    lanes.forEach(lane -> lane.thread.start());
  }

  int lanes() {
    return lanes.size();
  }

  /** Waits for the next step. It throws if the kernel has failed on a lane. */
  Step next() {
    List<Step> steps = new ArrayList<>();
    for (RunningLane lane : lanes) {
      steps.add(take(lane.steps));
      if (steps.getLast().action() == Action.END && lane.failure != null) {
        throw new AssertionError(
            "lane " + (steps.size() - 1) + " of " + lanes() + " failed: " + lane.failure,
            lane.failure);
      }
    }
    Step first = steps.getFirst();
    if (steps.stream()
        .anyMatch(step -> step.action() != first.action() || step.opcode() != first.opcode())) {
      throw new AssertionError("the lanes of a warp take different steps");
    }
    return new Step(
        first.action(),
        first.opcode(),
        steps.stream().map(step -> step.data().getFirst()).toList());
  }

  void answer(List<byte[]> data) {
    for (int index = 0; index < lanes(); index++) {
      lanes.get(index).answers.add(data.get(index));
    }
  }

  /** Lets the lanes go on behind a call. */
  void release() {
    lanes.forEach(lane -> lane.answers.add(NOTHING));
  }

  /** Stops each lane at its next step. */
  @Override
  public void close() {
    lanes.forEach(lane -> lane.thread.interrupt());
  }

  private static <T> T take(BlockingQueue<T> queue) {
    try {
      return queue.take();
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      throw new CancellationException("the test has ended");
    }
  }

  private static final class RunningLane implements Lane {
    final BlockingQueue<Step> steps = new LinkedBlockingQueue<>();
    final BlockingQueue<byte[]> answers = new LinkedBlockingQueue<>();
    final Thread thread;
    volatile @Nullable Throwable failure;
    private final int id;

    RunningLane(int id, Consumer<Lane> kernel) {
      this.id = id;
      thread = Thread.ofVirtual().unstarted(() -> run(kernel));
    }

    private void run(Consumer<Lane> kernel) {
      try {
        kernel.accept(this);
      } catch (Throwable thrown) {
        failure = thrown;
      }
      post(Action.END, 0, NOTHING);
    }

    @Override
    public int id() {
      return id;
    }

    @Override
    public void open(int opcode) {
      post(Action.OPEN, opcode, NOTHING);
    }

    @Override
    public void openTrusted(int opcode) {
      post(Action.OPEN_TRUSTED, opcode, NOTHING);
    }

    @Override
    public void send(long... words) {
      if (words.length > PACKET_WORDS) {
        throw new IllegalArgumentException("a packet has 8 words, not " + words.length);
      }
      post(
          Action.SEND,
          0,
          MemorySegment.ofArray(Arrays.copyOf(words, PACKET_WORDS)).toArray(ValueLayout.JAVA_BYTE));
    }

    @Override
    public long[] receive() {
      return MemorySegment.ofArray(ask(Action.RECEIVE)).toArray(ValueLayout.JAVA_LONG_UNALIGNED);
    }

    @Override
    public void sendBytes(byte[] bytes) {
      post(Action.SEND_BYTES, 0, bytes.clone());
    }

    @Override
    public byte[] receiveBytes() {
      return ask(Action.RECEIVE_BYTES);
    }

    @Override
    public void sendBuffer(byte[] bytes) {
      post(Action.SEND_BUFFER, 0, bytes.clone());
    }

    @Override
    public byte[] receiveBuffer() {
      return ask(Action.RECEIVE_BUFFER);
    }

    @Override
    public void close() {
      ask(Action.CLOSE);
    }

    private byte[] ask(Action action) {
      post(action, 0, NOTHING);
      return take(answers);
    }

    private void post(Action action, int opcode, byte[] data) {
      steps.add(new Step(action, opcode, List.of(data)));
    }
  }
}
