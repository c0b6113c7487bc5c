package dev.gantry.api.service;

import dev.gantry.api.Pointer;
import dev.gantry.spi.ParameterType;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Converts a Java value to a kernel's parameter. */
final class KernelArgument {
  private KernelArgument() {}

  /** Returns the type that a value has where the image describes none, or null. */
  static @Nullable ParameterType typeOf(@Nullable Object value) {
    return switch (value) {
      case Pointer _ -> ParameterType.POINTER;
      case Boolean _ -> ParameterType.UINT8;
      case Byte _ -> ParameterType.INT8;
      case Short _ -> ParameterType.INT16;
      case Integer _ -> ParameterType.INT32;
      case Long _ -> ParameterType.INT64;
      case Float _ -> ParameterType.FLOAT;
      case Double _ -> ParameterType.DOUBLE;
      case null, default -> null;
    };
  }

  /** Returns the bits of a number as a parameter, or nothing if that would change its value. */
  static OptionalLong bitsOf(@Nullable Object value, ParameterType type) {
    return switch (value) {
      case Float number when type == ParameterType.FLOAT ->
          OptionalLong.of(Float.floatToRawIntBits(number));
      case Float number when type == ParameterType.DOUBLE ->
          OptionalLong.of(Double.doubleToRawLongBits(number));
      case Double number when type == ParameterType.DOUBLE ->
          OptionalLong.of(Double.doubleToRawLongBits(number));
      case Boolean truth -> integer(truth ? 1 : 0, type);
      case Byte _, Short _, Integer _, Long _ ->
          integer(((Number) Objects.requireNonNull(value)).longValue(), type);
      case null, default -> OptionalLong.empty();
    };
  }

  /** Java has no unsigned types, so a value fits if it does as either signed or unsigned. */
  private static OptionalLong integer(long value, ParameterType type) {
    int bits = Byte.SIZE * type.sizeBytes();
    boolean fits =
        switch (type) {
          case FLOAT, DOUBLE, POINTER -> false;
          case INT64 -> true;
          default -> value >= -(1L << (bits - 1)) && value < 1L << bits;
        };
    return fits ? OptionalLong.of(value) : OptionalLong.empty();
  }
}
