package dev.gantry.driver.cuda;

import dev.gantry.OffloadException;
import dev.gantry.driver.kit.Fence;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A context's events, which are reused, and its clock. */
final class CudaEvents {
  /** CUDA gives time as a {@code float} between two events, so the origin has to stay near. */
  private static final long ORIGIN_LIFE_NANOS = 1_000_000_000;

  private static final double NANOS_PER_MILLI = 1e6;

  /** An event in use. */
  final class Recorded implements Fence {
    final long handle;
    private final boolean timed;

    // Guarded by the enclosing object.
    private boolean isOrigin;
    private boolean closed;

    private Recorded(long handle, boolean timed) {
      this.handle = handle;
      this.timed = timed;
    }

    @Override
    public boolean isDone() {
      return context.callUnless(CudaAbi.CUDA_ERROR_NOT_READY, Cuda.EVENT_QUERY, handle, 0, 0, 0);
    }

    @Override
    public void finish() {
      context.call(Cuda.EVENT_SYNCHRONIZE, handle, 0, 0, 0);
    }

    @Override
    public long nanos() {
      return nanosOf(this);
    }

    @Override
    public void close() {
      giveBack(this);
    }
  }

  private final CudaContext context;

  // Guarded by this.
  private final ArrayDeque<Long> idleTimed = new ArrayDeque<>();
  private final ArrayDeque<Long> idleUntimed = new ArrayDeque<>();
  private @Nullable Recorded origin;
  private long originNanos;

  CudaEvents(CudaContext context) {
    this.context = context;
  }

  Recorded record(long stream, boolean timed) {
    Recorded event = new Recorded(borrow(timed), timed);
    try {
      context.call(Cuda.EVENT_RECORD, event.handle, stream, 0, 0);
    } catch (OffloadException failure) {
      event.close();
      throw failure;
    }
    return event;
  }

  synchronized void close() {
    moveOrigin(null, 0);
    for (ArrayDeque<Long> idle : List.of(idleTimed, idleUntimed)) {
      while (!idle.isEmpty()) {
        context.release(Cuda.EVENT_DESTROY, idle.remove());
      }
    }
  }

  private synchronized long borrow(boolean timed) {
    Long handle = (timed ? idleTimed : idleUntimed).poll();
    return handle != null
        ? handle
        : context.result(
            Cuda.EVENT_CREATE,
            timed ? CudaAbi.CU_EVENT_DEFAULT : CudaAbi.CU_EVENT_DISABLE_TIMING,
            0);
  }

  private synchronized void giveBack(Recorded event) {
    event.closed = true;
    if (!event.isOrigin) {
      (event.timed ? idleTimed : idleUntimed).push(event.handle);
    }
  }

  private synchronized long nanosOf(Recorded event) {
    Recorded start = origin;
    if (start == null) {
      moveOrigin(event, System.nanoTime());
      return originNanos;
    }
    float millis =
        Float.intBitsToFloat(
            (int) context.result(Cuda.EVENT_ELAPSED_TIME, start.handle, event.handle));
    long nanos = originNanos + Math.round(millis * NANOS_PER_MILLI);
    if (nanos - originNanos > ORIGIN_LIFE_NANOS) {
      moveOrigin(event, nanos);
    }
    return nanos;
  }

  private void moveOrigin(@Nullable Recorded event, long nanos) {
    Recorded old = origin;
    origin = event;
    originNanos = nanos;
    if (event != null) {
      event.isOrigin = true;
    }
    if (old != null) {
      old.isOrigin = false;
      if (old.closed) {
        giveBack(old);
      }
    }
  }
}
