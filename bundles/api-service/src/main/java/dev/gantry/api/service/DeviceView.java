package dev.gantry.api.service;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.api.Device;
import dev.gantry.api.Graph;
import dev.gantry.api.Mapping;
import dev.gantry.api.NativeHandles;
import dev.gantry.api.Program;
import dev.gantry.api.Queue;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.Ledger;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.events.ApiWork;
import dev.gantry.core.events.Events;
import dev.gantry.core.tenant.Tenant;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Interop;
import java.lang.foreign.MemorySegment;
import java.net.URL;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A slot, and the owner of all that one user makes on it. */
final class DeviceView implements Device {
  final DeviceSlot slot;
  final Events events;
  final Lifetime lifetime;
  final ApiWork watched;
  final Tenant tenant;

  /**
   * What the user has on one opening of the device. It is closed if that is a worker's, and ends.
   */
  private record Opening(OpenDevice device, Lifetime lifetime, MappedSegments mapped) {}

  /** Replaced under this. */
  private volatile @Nullable Opening opening;

  DeviceView(DeviceSlot slot, Events events, Tenant tenant, Lifetime whole) {
    this.slot = slot;
    this.events = events;
    this.tenant = tenant;
    watched = ApiWork.ofCallers(events);
    lifetime = whole.own("the device", () -> {});
  }

  @Override
  public int number() {
    return slot.number();
  }

  @Override
  public String driver() {
    return slot.driverName();
  }

  @Override
  public DeviceInfo info() {
    return slot.info();
  }

  @Override
  public BufferView allocate(MemoryKind kind, long sizeBytes) {
    requireRoomForNew();
    Ledger.Charge charge =
        tenant.charge(
            slot, Lifetime.cast(MemoryKind.class, kind, "the kind"), Math.max(0, sizeBytes));
    long blockBytes = sizeBytes == 0 ? 1 : sizeBytes; // An empty buffer has an address too.
    OpenDevice device;
    long address;
    Runnable letGo;
    try {
      device = slot.enter();
      try {
        address =
            watched.allocate(
                slot, sizeBytes, () -> device.allocations().allocate(kind, blockBytes));
        letGo = device.holdMemory();
      } finally {
        slot.leave();
      }
    } catch (RuntimeException failure) {
      charge.refund();
      throw failure;
    }
    return BufferView.ofAllocation(this, device, kind, address, sizeBytes, charge, letGo);
  }

  @Override
  public Program load(Path image) {
    return load(ImageSource.of(image));
  }

  @Override
  public Program load(URL image) {
    return load(ImageSource.of(image));
  }

  @Override
  public Program load(MemorySegment image) {
    return load(new ImageSource("", image));
  }

  private Program load(ImageSource source) {
    requireRoomForNew();
    return source.read(
        slot.formats(),
        images -> {
          OpenDevice device = slot.enter();
          try {
            DeviceImage image = slot.choose(images);
            return new ProgramView(
                this,
                device,
                device.load(image, slot.number()),
                watched.loaded(slot, source.name(), image));
          } finally {
            slot.leave();
          }
        });
  }

  @Override
  public NativeHandles nativeHandles() {
    lifetime.requireOpen();
    OpenDevice device = slot.enter();
    try {
      Interop.ForeignRuntime runtime = interopOf(device).foreignRuntimes().getFirst();
      return new NativeHandles(
          runtime.name(), runtime.platform(), runtime.device(), runtime.context());
    } finally {
      slot.leave();
    }
  }

  /** The caller is inside the gate. */
  Interop interopOf(OpenDevice device) {
    Interop interop = device.interop();
    if (interop == null) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED,
          this
              + " has no native handles: "
              + (slot.isIsolated()
                  ? "it is isolated in a process of its own"
                  : slot.isRemote() ? "it is another rank's" : "its driver offers none"));
    }
    return interop;
  }

  @Override
  public Queue newQueue(Priority priority) {
    requireRoomForNew();
    return new QueueView(this, Objects.requireNonNull(priority));
  }

  @Override
  public Graph newGraph() {
    requireRoomForNew();
    return new GraphView(this);
  }

  @Override
  public Mapping map(MemorySegment segment, Mapping.Type type) {
    requireRoomForNew();
    return openingOf(opened()).mapped().map(segment, type);
  }

  @Override
  public void close() {
    lifetime.close();
  }

  @Override
  public String toString() {
    return "device " + number() + " (" + info().uid() + ")";
  }

  void requireOwn(DeviceView other, String what) {
    if (!other.slot.equals(slot)) {
      throw new OffloadException(
          ErrorCode.INVALID_DEVICE,
          other.slot.shared().equals(slot.shared())
              ? what + " is another user's, who is isolated from this one"
              : what + " is of " + other + ", not of " + this);
    }
  }

  /** Opens the device on first use. */
  OpenDevice opened() {
    OpenDevice device = slot.enter();
    slot.leave();
    return device;
  }

  /** Returns the owner of what is made on an opening of the device. */
  Lifetime lifetimeOn(OpenDevice device) {
    return openingOf(device).lifetime();
  }

  private Opening openingOf(OpenDevice device) {
    Opening known = opening;
    return known != null && known.device().equals(device) ? known : begin(device);
  }

  private synchronized Opening begin(OpenDevice device) {
    Opening known = opening;
    if (known != null && known.device().equals(device)) {
      return known;
    }
    Lifetime own = lifetime.own("the device", () -> device.cancelWhenForfeited(this));
    Opening begun = new Opening(device, own, new MappedSegments(this, own));
    device.whenForfeited(this, () -> own.forfeit(slot.gone()));
    if (device.equals(slot.peek())) {
      opening = begun;
    } else if (slot.isIsolated()) {
      own.forfeit(slot.gone());
    }
    return begun;
  }

  private void requireRoomForNew() {
    lifetime.requireOpen();
    if (slot.isDraining()) {
      throw new OffloadException(
          ErrorCode.INVALID_DEVICE, this + " is being drained, and takes nothing new");
    }
  }
}
