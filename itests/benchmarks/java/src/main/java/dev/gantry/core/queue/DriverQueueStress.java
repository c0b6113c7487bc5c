package dev.gantry.core.queue;

import dev.gantry.Priority;
import dev.gantry.spi.Queue;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** A waiter races the closer: the driver's queue is closed once, and never while it is in use. */
@JCStressTest
@Outcome(id = "0, 1", expect = Expect.ACCEPTABLE, desc = "The waiter had it open")
@Outcome(id = "-1, 1", expect = Expect.ACCEPTABLE, desc = "The waiter came too late")
@Outcome(expect = Expect.FORBIDDEN, desc = "It was closed under the waiter, twice or never")
@State
public class DriverQueueStress {
  private final AtomicInteger closes = new AtomicInteger();
  private final DriverQueue queue;

  public DriverQueueStress() {
    Queue counting =
        answering(Queue.class, name -> name.equals("close") ? closes.incrementAndGet() : 0);
    QueuePool pool = new QueuePool(answering(QueueDevice.class, _ -> counting));
    queue = new DriverQueue(pool, Priority.HIGH, 0);
  }

  @Actor
  public void waiter(II_Result result) {
    result.r1 = -1;
    if (queue.tryAcquire()) {
      result.r1 = closes.get();
      queue.release();
    }
  }

  @Actor
  public void closer() {
    queue.release();
  }

  @Arbiter
  public void afterwards(II_Result result) {
    result.r2 = closes.get();
  }

  private static <T> T answering(Class<T> type, Function<String, Object> byName) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, _) -> byName.apply(method.getName())));
  }
}
