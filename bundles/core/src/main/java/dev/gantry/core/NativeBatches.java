package dev.gantry.core;

import dev.gantry.spi.Batching;
import dev.gantry.spi.Commands;
import dev.gantry.spi.Queue;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The native forms that one version of a driver has made of graphs' batches. */
final class NativeBatches {
  private final @Nullable Batching batching;
  private final Map<GraphPlan.Batch, Batching.Batch> recorded = new ConcurrentHashMap<>();

  NativeBatches(@Nullable Batching batching) {
    this.batching = batching;
  }

  void submit(GraphPlan.Batch batch, Queue queue) {
    Batching driver = batching;
    if (driver == null) {
      issue(batch, queue);
    } else {
      recorded
          .computeIfAbsent(batch, _ -> driver.record(commands -> issue(batch, commands)))
          .submitTo(queue);
    }
  }

  void forget(GraphPlan.Batch batch) {
    Batching.Batch form = recorded.remove(batch);
    if (form != null) {
      form.close();
    }
  }

  void close() {
    Releases.each(recorded.keySet(), this::forget);
  }

  private static void issue(GraphPlan.Batch batch, Commands commands) {
    batch.commands.forEach(command -> command.submitTo(commands));
  }
}
