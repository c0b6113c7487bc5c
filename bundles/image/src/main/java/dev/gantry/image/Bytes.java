package dev.gantry.image;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Little-endian reads from an untrusted range; leaving it is reported as damage. */
final class Bytes {
  private static final int MAX_STRING_BYTES = 1 << 20;

  private static final int MAX_NAME_REUSE = 64;

  private final MemorySegment memory;
  private final String name;

  /** Many entries can point to one long name, so what is read of them is limited too. */
  private long nameBytesLeft;

  Bytes(MemorySegment memory, String name) {
    this.memory = memory;
    this.name = name;
    nameBytesLeft = MAX_STRING_BYTES + MAX_NAME_REUSE * memory.byteSize();
  }

  static OffloadException corrupt(String detail) {
    return new OffloadException(ErrorCode.INVALID_BINARY, "the device image is corrupt: " + detail);
  }

  MemorySegment memory() {
    return memory;
  }

  long size() {
    return memory.byteSize();
  }

  boolean startsWith(int magic) {
    return size() >= Integer.BYTES && (int) u32(0) == magic;
  }

  int u8(long offset) {
    return Byte.toUnsignedInt(memory.get(ValueLayout.JAVA_BYTE, within(offset, 1, "a field")));
  }

  int u16(long offset) {
    return u8(offset) | u8(offset + 1) << 8;
  }

  long u32(long offset) {
    return Integer.toUnsignedLong(
        memory.get(ValueLayout.JAVA_INT_UNALIGNED, within(offset, 4, "a field")));
  }

  long u64(long offset) {
    return memory.get(ValueLayout.JAVA_LONG_UNALIGNED, within(offset, 8, "a field"));
  }

  String string(long offset) {
    long room = Math.min(size() - within(offset, 1, "a name"), MAX_STRING_BYTES);
    try {
      String text = memory.asSlice(offset, room).getString(0);
      nameBytesLeft -= text.length();
      if (nameBytesLeft < 0) {
        throw corrupt("the names in " + name + " are used over " + MAX_NAME_REUSE + " times");
      }
      return text;
    } catch (IndexOutOfBoundsException unterminated) {
      throw corrupt("a name in " + name + " has no end");
    }
  }

  Bytes slice(long offset, long sizeBytes, String part) {
    return new Bytes(memory.asSlice(within(offset, sizeBytes, part), sizeBytes), part);
  }

  Bytes table(long offset, long count, int limit, int entryBytes, String part) {
    if (count < 0 || count > limit) {
      throw corrupt(
          part + " claims " + Long.toUnsignedString(count) + " entries, and the limit is " + limit);
    }
    return slice(offset, count * entryBytes, part);
  }

  private long within(long offset, long sizeBytes, String part) {
    if (offset < 0 || sizeBytes < 0 || offset > size() - sizeBytes) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          "the device image is truncated or corrupt: "
              + part
              + " ("
              + Long.toUnsignedString(sizeBytes)
              + " bytes at offset "
              + Long.toUnsignedString(offset)
              + ") lies outside "
              + name
              + " ("
              + size()
              + " bytes)");
    }
    return offset;
  }
}
