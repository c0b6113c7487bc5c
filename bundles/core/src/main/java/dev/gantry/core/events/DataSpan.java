package dev.gantry.core.events;

import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.Storage;
import dev.gantry.spi.tool.Target;
import dev.gantry.spi.tool.Tool;
import dev.gantry.spi.tool.ToolDevice;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An operation on a device's memory. */
public final class DataSpan extends Span implements DataOperation {
  private final Kind kind;
  private final long hostAddress;
  private final long sizeBytes;
  private long deviceAddress;
  private @Nullable Target target;
  private @Nullable Storage storage;
  private String name = "";
  private @Nullable ToolDevice peer;
  private long peerAddress;
  private long earlierNanos;

  public DataSpan(Origin origin, Kind kind, long hostAddress, long deviceAddress, long sizeBytes) {
    super(origin);
    this.kind = kind;
    this.hostAddress = hostAddress;
    this.deviceAddress = deviceAddress;
    this.sizeBytes = sizeBytes;
  }

  public DataSpan of(Target construct, Storage concerned, String itemName) {
    target = construct;
    storage = concerned;
    name = itemName;
    return this;
  }

  public DataSpan to(ToolDevice destination, long address) {
    peer = destination;
    peerAddress = address;
    return this;
  }

  /** Gives an allocation its result, and the time that it took before it began. */
  public void allocated(long address, long nanos) {
    deviceAddress = address;
    earlierNanos = nanos;
  }

  @Override
  public void begin() {
    tell(Tool::dataOperationBegin, this);
  }

  @Override
  public void end() {
    tell(Tool::dataOperationEnd, this);
  }

  @Override
  public Kind kind() {
    return kind;
  }

  @Override
  public Optional<Target> target() {
    return Optional.ofNullable(target);
  }

  @Override
  public Optional<Storage> storage() {
    return Optional.ofNullable(storage);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public long hostAddress() {
    return hostAddress;
  }

  @Override
  public long deviceAddress() {
    return deviceAddress;
  }

  @Override
  public long sizeBytes() {
    return sizeBytes;
  }

  @Override
  public Optional<ToolDevice> peer() {
    return Optional.ofNullable(peer);
  }

  @Override
  public long peerAddress() {
    return peerAddress;
  }

  @Override
  public long durationNanos() {
    return earlierNanos + endNanos() - startNanos();
  }
}
