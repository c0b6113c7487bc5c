package dev.gantry.core.events;

import dev.gantry.core.device.DeviceSlot;
import dev.gantry.spi.tool.Ending;
import dev.gantry.spi.tool.Image;
import dev.gantry.spi.tool.Tool;
import dev.gantry.spi.tool.ToolDevice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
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
  private final Map<DeviceSlot, ToolDevice> javaDevices = new ConcurrentHashMap<>();

  private volatile @Nullable Audience audience;
  private volatile @Nullable Audience javaAudience;

  /** Returns null if no tool is attached. */
  public @Nullable Audience audience() {
    return audience;
  }

  /** Returns null if no tool watches the Java API. */
  @Nullable Origin javaOrigin(DeviceSlot slot, int queue) {
    Audience watching = javaAudience;
    if (watching == null) {
      return null;
    }
    return new Origin(watching, javaDevice(slot), queue);
  }

  ToolDevice javaDevice(DeviceSlot slot) {
    ToolDevice known = javaDevices.get(slot);
    return known != null ? known : initializeForJava(slot);
  }

  public void attach(Listener listener) {
    lock.lock();
    try {
      for (ToolDevice device : devicesOf(listener)) {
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
    return end(_ -> true);
  }

  /** Likewise for some of the tools. */
  public boolean end(Predicate<Listener> chosen) {
    Farewell ending = new Farewell(true);
    if (audience != null && lockForEnd()) {
      try {
        for (Listener listener : listeners.stream().filter(chosen).toList()) {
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
          devicesOf(listener).forEach(tool::deviceFinalize);
          tool.finish(ending);
        });
  }

  private void publish() {
    audience = listeners.isEmpty() ? null : new Audience(listeners);
    List<Listener> watching = listeners.stream().filter(Listener::watchesJava).toList();
    javaAudience = watching.isEmpty() ? null : new Audience(watching);
  }

  private List<ToolDevice> devicesOf(Listener listener) {
    List<ToolDevice> all = new ArrayList<>(devices);
    if (listener.watchesJava()) {
      all.addAll(javaDevices.values());
    }
    return all;
  }

  private ToolDevice initializeForJava(DeviceSlot slot) {
    lock.lock();
    try {
      ToolDevice device = javaDevices.get(slot);
      if (device == null) {
        device = new SlotDevice(slot.number(), slot);
        for (Listener listener : List.copyOf(listeners)) {
          if (listener.watchesJava()) {
            listener.tell(Tool::deviceInitialize, device);
          }
        }
        javaDevices.put(slot, device);
      }
      return device;
    } finally {
      unlock();
    }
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
