package dev.gantry.api;

import org.jspecify.annotations.Nullable;

/** See {@link Pointer#of}. */
final class Address implements Pointer {
  private final long value;

  Address(long value) {
    this.value = value;
  }

  @Override
  public long address() {
    return value;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Address that && that.value == value;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(value);
  }

  @Override
  public String toString() {
    return "0x" + Long.toHexString(value);
  }
}
