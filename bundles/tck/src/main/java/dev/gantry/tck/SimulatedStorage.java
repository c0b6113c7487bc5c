package dev.gantry.tck;

import dev.gantry.spi.tool.MapItem;
import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Storage;
import java.lang.foreign.MemorySegment;
import java.util.Set;

/** A variable of the host's, and its copy on a device. */
record SimulatedStorage(
    Storage.Kind kind,
    String name,
    SourcePosition position,
    MemorySegment host,
    SimulatedDevice.Block block)
    implements Storage {
  /** What a clause says of it. */
  record Item(SimulatedStorage storage, long sizeBytes, Set<Flag> flags) implements MapItem {
    @Override
    public String name() {
      return storage.name();
    }

    @Override
    public long hostAddress() {
      return storage.hostAddress();
    }

    @Override
    public boolean has(Flag flag) {
      return flags.contains(flag);
    }
  }

  Item whole(MapItem.Flag... flags) {
    return new Item(this, sizeBytes(), Set.of(flags));
  }

  /** Returns a pointer into it that a region uses with no clause. */
  Item pointer() {
    return new Item(this, 0, Set.of(MapItem.Flag.IMPLICIT));
  }

  @Override
  public long hostAddress() {
    return host.address();
  }

  @Override
  public long deviceAddress() {
    return block.address();
  }

  @Override
  public long sizeBytes() {
    return host.byteSize();
  }

  @Override
  public long bytesBefore() {
    return block.bytesBefore();
  }

  @Override
  public long bytesAfter() {
    return block.bytesAfter();
  }
}
