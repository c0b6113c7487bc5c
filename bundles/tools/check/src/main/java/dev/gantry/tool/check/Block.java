package dev.gantry.tool.check;

import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Storage;
import dev.gantry.tool.check.Ranges.Range;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A range of a worker's memory that the program knows: a mapping, a variable or an allocation. */
final class Block {
  /** What the runtime leaves unused after a block that has no margins. */
  private static final long SLACK_BYTES = 256;

  final long begin;
  final long sizeBytes;

  /** Null for what a routine has allocated. */
  final @Nullable Storage storage;

  /** Where the call that has made it returns to. */
  final long madeBy;

  /** The device's addresses of its attached pointers. */
  final Set<Long> pointers = ConcurrentHashMap.newKeySet();

  /** The host range that it is the copy of, or null while that is not watched. */
  volatile @Nullable Range host;

  /** The origin of the latest event that has left the host with bad values, or 0. */
  volatile int spoiledBy;

  /** How many of its bytes lie beyond the end of the host's object. */
  volatile long excessBytes;

  volatile SourcePosition lastKernel = SourcePosition.UNKNOWN;
  volatile SourcePosition endedAt = SourcePosition.UNKNOWN;

  Block(long begin, long sizeBytes, @Nullable Storage storage, long madeBy) {
    this.begin = begin;
    this.sizeBytes = sizeBytes;
    this.storage = storage;
    this.madeBy = madeBy;
  }

  String name() {
    return storage == null ? "" : storage.name();
  }

  SourcePosition position() {
    return storage == null ? SourcePosition.UNKNOWN : storage.position();
  }

  boolean is(Storage.Kind kind) {
    return storage != null && storage.kind() == kind;
  }

  boolean holds(long address) {
    return address >= begin && address < begin + sizeBytes;
  }

  /** Returns it with the unused bytes around it. */
  Range reach() {
    return new Range(
        begin - Math.max(storage == null ? 0 : storage.bytesBefore(), SLACK_BYTES),
        begin + sizeBytes + Math.max(storage == null ? 0 : storage.bytesAfter(), SLACK_BYTES));
  }

  boolean reaches(long address) {
    return reach().overlaps(new Range(address, address + 1));
  }

  long distanceTo(long address) {
    return Math.max(0, Math.max(begin - address, address - (begin + sizeBytes - 1)));
  }
}
