package dev.gantry.driver.kit;

import dev.gantry.DeviceInfo;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.Queue;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** A {@link Queue} on a vendor's stream. Commands go straight there, unless a backlog is ahead. */
public final class StreamQueue implements Queue {
  private final CommandStream stream;
  private final Timeline timeline;
  private final Backlog backlog;

  private long submitted;

  /**
   * The last command that may take any time, so that a copy behind it must not hold up its caller.
   */
  private long lastLengthy;

  private boolean shared;

  /**
   * Makes a queue that owns a stream.
   *
   * @param threadName for the thread that runs its host functions
   */
  public StreamQueue(CommandStream stream, String threadName) {
    this.stream = stream;
    timeline = new Timeline(stream);
    backlog = new Backlog(timeline, threadName);
  }

  /** Returns the stream for others to add work to. From now on a mark covers that work too. */
  public CommandStream share() {
    shared = true;
    return stream;
  }

  @Override
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    if (wouldHoldUp(hostAddress) || !begin()) {
      defer(() -> stream.copyToDevice(deviceAddress, hostAddress, sizeBytes));
    } else {
      stream.copyToDevice(deviceAddress, hostAddress, sizeBytes);
      end();
    }
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    if (wouldHoldUp(hostAddress) || !begin()) {
      defer(() -> stream.copyToHost(hostAddress, deviceAddress, sizeBytes));
    } else {
      stream.copyToHost(hostAddress, deviceAddress, sizeBytes);
      end();
    }
  }

  @Override
  public void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
    issue(() -> stream.copyOnDevice(toAddress, fromAddress, sizeBytes));
  }

  @Override
  public void copyBetween(
      DeviceInfo to, long toAddress, DeviceInfo from, long fromAddress, long sizeBytes) {
    issue(() -> stream.copyBetween(to, toAddress, from, fromAddress, sizeBytes));
  }

  @Override
  public void fill(long deviceAddress, byte value, long sizeBytes) {
    issue(() -> stream.fill(deviceAddress, value, sizeBytes));
  }

  @Override
  public void launch(Kernel kernel, Launch launch) {
    if (begin()) {
      stream.launch(kernel, launch);
      end();
    } else {
      SavedLaunch saved = new SavedLaunch(launch);
      defer(() -> saved.submitTo(stream, kernel));
    }
    lastLengthy = submitted;
  }

  /** Issues work in a vendor's own form, as one command. */
  public void submit(Consumer<CommandStream> work) {
    issue(() -> work.accept(stream));
    lastLengthy = submitted;
  }

  /** Does {@link dev.gantry.spi.Timing#stamp} with a timed fence. */
  public void stamp(LongConsumer receiver) {
    issue(() -> timeline.stamp(receiver));
  }

  @Override
  public void callHost(Runnable function) {
    defer(
        () -> {
          timeline.finish();
          function.run();
        });
  }

  @Override
  public void waitFor(Queue other, long mark) {
    Timeline awaited = ((StreamQueue) other).timeline;
    if (backlog.isInUse() || awaited.issued() < mark) {
      Queue.super.waitFor(other, mark);
      return;
    }
    Timeline.Point point = awaited.hold(mark);
    if (point != null) {
      try {
        submit(target -> target.waitFor(point.fence));
      } finally {
        awaited.release(point);
      }
    }
  }

  @Override
  public void flush() {
    if (!backlog.isInUse()) {
      stream.flush();
    }
  }

  @Override
  public long mark() {
    if (shared) {
      issue(() -> {});
    }
    if (backlog.isInUse()) {
      backlog.mark();
    } else {
      timeline.mark();
    }
    return submitted;
  }

  @Override
  public boolean await(long mark, long timeoutNanos) {
    if (timeline.completed() >= mark) {
      return true;
    }
    if (timeline.issued() >= mark) {
      return timeline.await(mark, timeoutNanos);
    }
    long start = System.nanoTime();
    return backlog.awaitIssue(mark, timeoutNanos)
        && await(
            mark,
            timeoutNanos == Long.MAX_VALUE
                ? timeoutNanos
                : timeoutNanos - (System.nanoTime() - start));
  }

  @Override
  public void close() {
    backlog.close(submitted);
    timeline.close();
    stream.close();
  }

  private boolean wouldHoldUp(long hostAddress) {
    return lastLengthy > timeline.completed() && stream.isPageable(hostAddress);
  }

  private void issue(Runnable command) {
    if (begin()) {
      command.run();
      end();
    } else {
      defer(command);
    }
  }

  private boolean begin() {
    if (backlog.isInUse()) {
      return false;
    }
    timeline.beforeIssue();
    return true;
  }

  private void end() {
    submitted++;
    timeline.afterIssue();
  }

  private void defer(Runnable command) {
    submitted++;
    backlog.add(command);
  }
}
