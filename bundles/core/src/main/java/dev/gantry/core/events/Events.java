package dev.gantry.core.events;

import dev.gantry.spi.tool.Ending;
import dev.gantry.spi.tool.Image;
import dev.gantry.spi.tool.Tool;
import dev.gantry.spi.tool.ToolDevice;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Knows the attached tools, and the devices and images that a new one has to be told of. */
public final class Events {
  private static final int END_SECONDS = 5;

  /** Guards the lists, and is held while tools are told of a change to them. */
  private final ReentrantLock lock = new ReentrantLock();

  /** Changes whose thread cannot wait for the lock. Whoever holds it makes them. */
  private final ConcurrentLinkedQueue<Runnable> waiting = new ConcurrentLinkedQueue<>();

  private final List<Listener> listeners = new ArrayList<>();
  private final List<ToolDevice> devices = new ArrayList<>();
  private final List<Image> images = new ArrayList<>();
  private volatile @Nullable Audience audience;

  /** Returns null if no tool is attached. */
  public @Nullable Audience audience() {
    return audience;
  }

  public void attach(Listener listener) {
    lock.lock();
    try {
      for (ToolDevice device : List.copyOf(devices)) {
        listener.tell(Tool::deviceInitialize, device);
      }
      // An image that the tool's own callbacks load joins the list meanwhile.
      for (int index = 0; index < images.size(); index++) {
        listener.tell(Tool::deviceLoad, images.get(index));
      }
      listeners.add(listener);
      publish();
    } finally {
      unlock();
    }
  }

  public void detach(Listener listener) {
    lock.lock();
    try {
      dismiss(listener, new Farewell(false));
    } finally {
      unlock();
    }
  }

  /** Forgets a tool without a word to it. It never waits. */
  public void drop(Listener listener) {
    soon(
        () -> {
          listeners.remove(listener);
          publish();
        });
  }

  /** Dismisses every tool because the program ends. Returns whether one wants it to fail. */
  public boolean end() {
    Farewell ending = new Farewell(true);
    if (audience != null && lockForEnd()) {
      try {
        for (Listener listener : List.copyOf(listeners)) {
          dismiss(listener, ending);
        }
      } finally {
        unlock();
      }
    }
    return ending.failed;
  }

  public void initialize(ToolDevice device) {
    lock.lock();
    try {
      devices.add(device);
      for (Listener listener : List.copyOf(listeners)) {
        listener.tell(Tool::deviceInitialize, device);
      }
    } finally {
      unlock();
    }
  }

  public void load(Image image) {
    lock.lock();
    try {
      images.add(image);
      for (Listener listener : List.copyOf(listeners)) {
        listener.tell(Tool::deviceLoad, image);
      }
    } finally {
      unlock();
    }
  }

  /** It never waits: the caller may hold the dynamic loader's lock, which a callback may need. */
  public void unload(Image image) {
    soon(
        () -> {
          images.remove(image);
          for (Listener listener : List.copyOf(listeners)) {
            listener.tell(Tool::deviceUnload, image);
          }
        });
  }

  /** A thread that is stuck in a callback must not keep the program from ending. */
  private boolean lockForEnd() {
    try {
      return lock.tryLock(END_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      return lock.tryLock();
    }
  }

  private void dismiss(Listener listener, Ending ending) {
    if (!listeners.remove(listener)) {
      return;
    }
    publish();
    listener.dismiss(
        tool -> {
          List.copyOf(images).reversed().forEach(tool::deviceUnload);
          devices.forEach(tool::deviceFinalize);
          tool.finish(ending);
        });
  }

  private void publish() {
    audience = listeners.isEmpty() ? null : new Audience(listeners);
  }

  private void soon(Runnable change) {
    waiting.add(change);
    makeWaitingChanges();
  }

  private void unlock() {
    lock.unlock();
    makeWaitingChanges();
  }

  private void makeWaitingChanges() {
    while (!waiting.isEmpty() && !lock.isHeldByCurrentThread() && lock.tryLock()) {
      try {
        Runnable change = waiting.poll();
        if (change != null) {
          change.run();
        }
      } finally {
        lock.unlock();
      }
    }
  }

  private static final class Farewell implements Ending {
    private final boolean programEnds;
    private boolean failed;

    Farewell(boolean programEnds) {
      this.programEnds = programEnds;
    }

    @Override
    public boolean isProgramEnd() {
      return programEnds;
    }

    @Override
    public void fail() {
      failed = true;
    }
  }
}
