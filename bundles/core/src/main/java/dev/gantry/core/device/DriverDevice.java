package dev.gantry.core.device;

import dev.gantry.spi.Batching;
import dev.gantry.spi.Device;
import dev.gantry.spi.Handover;
import dev.gantry.spi.Immediate;
import dev.gantry.spi.Interop;
import dev.gantry.spi.PeerCopy;
import dev.gantry.spi.Pinning;
import dev.gantry.spi.Priorities;
import dev.gantry.spi.RemoteAccess;
import dev.gantry.spi.Timing;
import org.jspecify.annotations.Nullable;

/** One version of a driver's device, with its optional abilities. Each is null if it is absent. */
record DriverDevice(
    Device device,
    @Nullable Immediate immediate,
    @Nullable Pinning pinning,
    @Nullable PeerCopy peerCopy,
    @Nullable Timing timing,
    @Nullable Priorities priorities,
    @Nullable Interop interop,
    @Nullable Handover handover,
    @Nullable RemoteAccess remote,
    @Nullable Batching batching) {
  DriverDevice(Device device) {
    this(
        device,
        device.extension(Immediate.class).orElse(null),
        device.extension(Pinning.class).orElse(null),
        device.extension(PeerCopy.class).orElse(null),
        device.extension(Timing.class).orElse(null),
        device.extension(Priorities.class).orElse(null),
        device.extension(Interop.class).orElse(null),
        device.extension(Handover.class).orElse(null),
        device.extension(RemoteAccess.class).orElse(null),
        device.extension(Batching.class).orElse(null));
  }
}
