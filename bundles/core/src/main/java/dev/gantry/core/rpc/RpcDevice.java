package dev.gantry.core.rpc;

import dev.gantry.DeviceInfo;
import dev.gantry.MemoryKind;
import dev.gantry.core.memory.MemoryPool;
import dev.gantry.spi.RemoteAccess;
import org.jspecify.annotations.Nullable;

/** What the {@link RpcService} needs of a device. It is valid while a launch is under way. */
public interface RpcDevice {
  DeviceInfo info();

  String driverName();

  MemoryPool pool(MemoryKind kind);

  /** Returns null for a device of this process. */
  @Nullable RemoteAccess remote();

  /** Copies and waits. */
  void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes);

  /** Copies and waits. */
  void copyToHost(long hostAddress, long deviceAddress, long sizeBytes);
}
