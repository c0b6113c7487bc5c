package dev.gantry.spi.rpc;

import java.lang.foreign.MemorySegment;
import org.osgi.annotation.versioning.ProviderType;

/** The 64 bytes that one lane exchanges in one step, as eight words. */
@ProviderType
public interface Packet {
  /** Returns its lane's position in the lists of its {@link Call}. */
  int lane();

  /** Reads a word from 0 to 7. */
  long getLong(int word);

  /** Writes a word from 0 to 7. */
  void setLong(int word, long value);

  /** Reads the lower half of a word. */
  default int getInt(int word) {
    return (int) getLong(word);
  }

  /** Reads a word as a number. */
  default double getDouble(int word) {
    return Double.longBitsToDouble(getLong(word));
  }

  /** Writes a number as a word. */
  default void setDouble(int word, double value) {
    setLong(word, Double.doubleToRawLongBits(value));
  }

  /** Returns a view of its bytes, for a structure of C's. */
  MemorySegment bytes();
}
