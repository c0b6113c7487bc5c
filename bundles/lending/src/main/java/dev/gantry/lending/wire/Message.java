package dev.gantry.lending.wire;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;

/** Native bytes that are written at their end and read from their start. No read leaves them. */
public final class Message implements AutoCloseable {
  private static final NativeFunction REALLOC = NativeFunction.libc("realloc");
  private static final NativeFunction FREE = NativeFunction.libc("free");
  private static final long MAX_RANGE_BYTES = 1L << 44;

  private long address;
  private int capacity;
  private int size;
  private int position;

  public long address() {
    return address;
  }

  public int size() {
    return size;
  }

  public int remaining() {
    return size - position;
  }

  public Message clear() {
    size = 0;
    position = 0;
    return this;
  }

  /** Drops what has been read, once that is most of it. */
  public void compact() {
    if (position >= remaining()) {
      NativeMemory.copy(address, address + position, remaining());
      size -= position;
      position = 0;
    }
  }

  /** Makes room, so that nothing moves until that many more bytes have been added. */
  public Message reserve(long moreBytes) {
    if (moreBytes > capacity - size) {
      grow(moreBytes);
    }
    return this;
  }

  /** Adds bytes that the caller will fill, and returns their address. */
  public long extend(long sizeBytes) {
    reserve(sizeBytes);
    size += (int) sizeBytes;
    return address + size - sizeBytes;
  }

  public Message putInt(int value) {
    NativeMemory.putInt(extend(Integer.BYTES), value);
    return this;
  }

  public Message putLong(long value) {
    NativeMemory.putLong(extend(Long.BYTES), value);
    return this;
  }

  public Message putFlag(boolean value) {
    return putInt(value ? 1 : 0);
  }

  public Message putBytes(long from, long sizeBytes) {
    NativeMemory.copy(extend(sizeBytes), from, sizeBytes);
    return this;
  }

  public Message putText(String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    NativeMemory.segment(putInt(bytes.length).extend(bytes.length), bytes.length)
        .copyFrom(MemorySegment.ofArray(bytes));
    return this;
  }

  /** Passes over some bytes, and returns their address. */
  public long take(long sizeBytes) {
    if (sizeBytes < 0 || sizeBytes > remaining()) {
      throw corrupt("it has no " + sizeBytes + " bytes at offset " + position);
    }
    position += (int) sizeBytes;
    return address + position - sizeBytes;
  }

  public int getInt() {
    return NativeMemory.getInt(take(Integer.BYTES));
  }

  /** Reads a number from 0 to a limit. */
  public int getInt(int limit) {
    return (int) within(getInt(), limit);
  }

  public long getLong() {
    return NativeMemory.getLong(take(Long.BYTES));
  }

  /** Reads a number from 0 to a limit. */
  public long getLong(long limit) {
    return within(getLong(), limit);
  }

  /** Reads the size of memory that exists. */
  public long getSize() {
    return getLong(MAX_RANGE_BYTES);
  }

  public boolean getFlag() {
    return getInt(1) == 1;
  }

  public String getText() {
    int length = getInt();
    return new String(
        NativeMemory.segment(take(length), length).toArray(ValueLayout.JAVA_BYTE),
        StandardCharsets.UTF_8);
  }

  /** Reads a constant's name. */
  public <T extends Enum<T>> T getConstant(Class<T> type) {
    String name = getText();
    try {
      return Enum.valueOf(type, name);
    } catch (IllegalArgumentException unknown) {
      throw corrupt("it names no " + type.getSimpleName());
    }
  }

  /** Gives up reading it, and returns the failure. */
  public OffloadException corrupt(String detail) {
    position = size;
    return new OffloadException(ErrorCode.INVALID_VALUE, "a message is corrupt: " + detail);
  }

  @Override
  public void close() {
    FREE.call(address);
    address = 0;
    capacity = 0;
    clear();
  }

  private long within(long value, long limit) {
    if (value < 0 || value > limit) {
      throw corrupt(value + " is not from 0 to " + limit);
    }
    return value;
  }

  private void grow(long moreBytes) {
    long wanted = Math.max(size + moreBytes, Math.max(2L * capacity, 512));
    long moved = wanted > Integer.MAX_VALUE ? 0 : REALLOC.call(address, wanted);
    if (moved == 0) {
      throw new OffloadException(ErrorCode.OUT_OF_RESOURCES, "there is no memory for a message");
    }
    address = moved;
    capacity = (int) wanted;
  }
}
