package dev.gantry.rpc;

import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.rpc.Packet;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** A copy of a lane's packet, so that a kernel cannot change what a handler has checked. */
final class LanePacket implements Packet {
  private static final int WORDS = Mailbox.PACKET_BYTES / Long.BYTES;

  private final int lane;
  private final long[] words = new long[WORDS];
  private final MemorySegment bytes = MemorySegment.ofArray(words);

  LanePacket(int lane) {
    this.lane = lane;
  }

  @Override
  public int lane() {
    return lane;
  }

  @Override
  public long getLong(int word) {
    return words[word];
  }

  @Override
  public void setLong(int word, long value) {
    words[word] = value;
  }

  @Override
  public MemorySegment bytes() {
    return bytes;
  }

  void clear() {
    Arrays.fill(words, 0);
  }

  void read(long address) {
    for (int word = 0; word < WORDS; word++) {
      words[word] = NativeMemory.getLong(address + (long) word * Long.BYTES);
    }
  }

  void write(long address) {
    for (int word = 0; word < WORDS; word++) {
      NativeMemory.putLong(address + (long) word * Long.BYTES, words[word]);
    }
  }
}
