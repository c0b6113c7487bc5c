package dev.gantry.core.queue;

import dev.gantry.core.concurrent.Releases;
import dev.gantry.core.program.Command;
import dev.gantry.spi.Batching;
import dev.gantry.spi.Queue;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The native forms that the current driver has made of batches of commands. */
final class NativeBatches {
  private final QueueDevice device;
  private final Map<Command, Batching.Batch> recorded = new ConcurrentHashMap<>();

  NativeBatches(QueueDevice device) {
    this.device = device;
  }

  /** A batch is known by its identity, and its commands never change. */
  void submit(Command batch, Queue queue) {
    Batching driver = device.batching();
    if (driver == null) {
      batch.submitTo(queue);
    } else {
      recorded.computeIfAbsent(batch, _ -> driver.record(batch::submitTo)).submitTo(queue);
    }
  }

  void forget(Command batch) {
    Batching.Batch form = recorded.remove(batch);
    if (form != null) {
      form.close();
    }
  }

  void close() {
    Releases.each(recorded.keySet(), this::forget);
  }

  void disown() {
    recorded.clear();
  }
}
