package dev.gantry.core.events;

import dev.gantry.OffloadException;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.OpenDevice;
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

  /** An image, and how much a tool has to want to be told of it. */
  private record Shown(Image image, Interest interest) {}

  private final ProgramStart programStart = new ProgramStart();

  /** Guards the lists, and is held while tools are told of a change to them. */
  private final ReentrantLock lock = new ReentrantLock();

  /** Changes whose thread cannot wait for the lock. Whoever holds it makes them. */
  private final ConcurrentLinkedQueue<Runnable> waiting = new ConcurrentLinkedQueue<>();

  private final List<Listener> listeners = new ArrayList<>();
  private final List<ToolDevice> devices = new ArrayList<>();
  private final List<Shown> images = new ArrayList<>();
  private final Map<DeviceSlot, ToolDevice> apiDevices = new ConcurrentHashMap<>();

  private volatile @Nullable Audience audience;
  private volatile @Nullable Audience commandAudience;
  private volatile @Nullable Audience allWorkAudience;

  public ProgramStart programStart() {
    return programStart;
  }

  /** Returns null if no tool is attached. */
  public @Nullable Audience audience() {
    return audience;
  }

  /** Returns null if no tool wants that much of the other APIs' work. */
  @Nullable Audience audience(Interest interest) {
    return interest == Interest.ALL_WORK ? allWorkAudience : commandAudience;
  }

  /** Returns the device under which tools see the work of the Java API and of liboffload. */
  ToolDevice apiDevice(DeviceSlot slot) {
    ToolDevice known = apiDevices.get(slot);
    return known != null ? known : initializeForApis(slot);
  }

  /** Tells the tools that an isolated tenant's device has gone for good. It never waits. */
  public void forget(DeviceSlot standIn) {
    soon(
        () -> {
          ToolDevice device = apiDevices.remove(standIn);
          if (device != null) {
            wanting(Interest.COMMANDS)
                .forEach(listener -> listener.tell(Tool::deviceFinalize, device));
          }
        });
  }

  /** Undoes {@link #initialize}, for a bundle's OpenMP program that has ended. It never waits. */
  public void forget(ToolDevice device) {
    soon(
        () -> {
          if (devices.remove(device)) {
            List.copyOf(listeners).forEach(listener -> listener.tell(Tool::deviceFinalize, device));
          }
        });
  }

  public void attach(Listener listener) {
    lock.lock();
    try {
      for (ToolDevice device : devicesOf(listener)) {
        listener.tell(Tool::deviceInitialize, device);
      }
      // An image that the tool's own callbacks load joins the list meanwhile.
      for (int index = 0; index < images.size(); index++) {
        Shown shown = images.get(index);
        if (listener.interest().covers(shown.interest)) {
          listener.tell(Tool::deviceLoad, shown.image);
        }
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
    if (commandAudience != null) {
      apiDevices.keySet().forEach(Events::tellOfFinishedWork);
    }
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
    load(image, Interest.OPENMP);
  }

  void load(Image image, Interest interest) {
    lock.lock();
    try {
      images.add(new Shown(image, interest));
      for (Listener listener : wanting(interest)) {
        listener.tell(Tool::deviceLoad, image);
      }
    } finally {
      unlock();
    }
  }

  /** It never waits: the caller may hold the dynamic loader's lock, which a callback may need. */
  public void unload(Image image) {
    unload(image, Interest.OPENMP);
  }

  void unload(Image image, Interest interest) {
    soon(
        () -> {
          images.removeIf(shown -> shown.image.id() == image.id());
          for (Listener listener : wanting(interest)) {
            listener.tell(Tool::deviceUnload, image);
          }
        });
  }

  /** Queued work that is over has not been told of if nobody has waited for it. */
  private static void tellOfFinishedWork(DeviceSlot slot) {
    OpenDevice device = slot.peek();
    try {
      if (device != null) {
        device.queues().retire();
      }
    } catch (OffloadException failedRelease) {
      // The memory goes with the process, and the tools still have to end.
    }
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
          for (Shown shown : List.copyOf(images).reversed()) {
            if (listener.interest().covers(shown.interest)) {
              tool.deviceUnload(shown.image);
            }
          }
          devicesOf(listener).forEach(tool::deviceFinalize);
          tool.finish(ending);
        });
  }

  private void publish() {
    audience = audienceWanting(Interest.OPENMP);
    commandAudience = audienceWanting(Interest.COMMANDS);
    allWorkAudience = audienceWanting(Interest.ALL_WORK);
  }

  private @Nullable Audience audienceWanting(Interest interest) {
    List<Listener> wanting = wanting(interest);
    return wanting.isEmpty() ? null : new Audience(wanting);
  }

  private List<Listener> wanting(Interest interest) {
    List<Listener> wanting = new ArrayList<>();
    for (Listener listener : listeners) {
      if (listener.interest().covers(interest)) {
        wanting.add(listener);
      }
    }
    return wanting;
  }

  private List<ToolDevice> devicesOf(Listener listener) {
    List<ToolDevice> all = new ArrayList<>(devices);
    if (listener.interest().covers(Interest.COMMANDS)) {
      all.addAll(apiDevices.values());
    }
    return all;
  }

  private ToolDevice initializeForApis(DeviceSlot slot) {
    lock.lock();
    try {
      ToolDevice device = apiDevices.get(slot);
      if (device == null) {
        device = new SlotDevice(slot.number(), slot);
        for (Listener listener : wanting(Interest.COMMANDS)) {
          listener.tell(Tool::deviceInitialize, device);
        }
        apiDevices.put(slot, device);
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
