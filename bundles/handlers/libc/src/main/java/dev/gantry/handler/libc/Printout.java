package dev.gantry.handler.libc;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.rpc.Call;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;

/** One lane's printf. The host's own snprintf converts each argument, so the text is the same. */
final class Printout {
  /** More than any number takes beyond its width and precision. */
  private static final int NUMBER_BYTES = 512;

  private static final int SPECIFICATION_BYTES = 64;

  private static final NativeFunction SNPRINTF = NativeFunction.libc("snprintf");

  private final Format format;
  private final MemorySegment arguments;

  /** The strings that are still on the device, in order. */
  private final ArrayDeque<Format.Part> awaited = new ArrayDeque<>();

  private final Map<Integer, MemorySegment> stringsByOffset = new HashMap<>();

  Printout(Format format, MemorySegment arguments) {
    if (arguments.byteSize() < format.argumentBytes()) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          "a format takes " + format.argumentBytes() + " bytes, and got " + arguments.byteSize());
    }
    this.format = format;
    this.arguments = arguments;
    for (Format.Part part : format.parts) {
      if (part.kind() == Format.Kind.STRING && wordOf(part) != 0) {
        awaited.add(part);
      }
    }
  }

  /** Looks up what {@link #text} needs. */
  static void link() {
    SNPRINTF.address();
  }

  /** Returns the device address of the next string that it needs, or 0. */
  long awaitedString() {
    return awaited.isEmpty() ? 0 : wordOf(awaited.element());
  }

  /** Returns how much of that string is printed at most, or a negative number for all. */
  int awaitedLength() {
    return awaited.isEmpty() ? 0 : awaited.element().precision().in(arguments);
  }

  void supply(MemorySegment string) {
    if (!awaited.isEmpty()) {
      stringsByOffset.put(awaited.remove().offset(), string);
    }
  }

  MemorySegment text(Call call) {
    MemorySegment text = call.allocate(format.parts.stream().mapToLong(this::roomFor).sum());
    MemorySegment specification = call.allocate(SPECIFICATION_BYTES);
    long end = 0;
    for (Format.Part part : format.parts) {
      byte[] bytes = part.text().getBytes(StandardCharsets.ISO_8859_1);
      MemorySegment.copy(bytes, 0, text, ValueLayout.JAVA_BYTE, end, bytes.length);
      end += bytes.length;
      if (part.kind() != Format.Kind.NOTHING) {
        specification.setString(0, specificationOf(part));
        end += convert(part, specification, text.asSlice(end));
      }
    }
    return text.asSlice(0, end);
  }

  private long roomFor(Format.Part part) {
    int width = part.width().in(arguments);
    MemorySegment string = stringsByOffset.get(part.offset());
    long content =
        part.kind() != Format.Kind.STRING
            ? Math.max(part.precision().in(arguments), 0)
            : string == null ? 0 : string.byteSize();
    return part.text().length()
        + NUMBER_BYTES
        + content
        + (width == Format.Measure.ABSENT ? 0 : Math.abs((long) width));
  }

  /** It is built from what was parsed, so no byte of the kernel's is ever a format. */
  private String specificationOf(Format.Part part) {
    int width = part.width().in(arguments);
    int precision = part.precision().in(arguments);
    StringBuilder text = new StringBuilder("%");
    part.flags().chars().distinct().forEach(text::appendCodePoint);
    return text.append(width == Format.Measure.ABSENT ? "" : width)
        .append(precision < 0 ? "" : "." + precision)
        .append(part.suffix())
        .toString();
  }

  private long convert(Format.Part part, MemorySegment specification, MemorySegment room) {
    MemorySegment string = stringsByOffset.get(part.offset());
    long word =
        switch (part.kind()) {
          case INT -> arguments.get(ValueLayout.JAVA_INT_UNALIGNED, part.offset());
          case STRING -> string == null ? 0 : string.address();
          default -> wordOf(part);
        };
    int length = Variadic.snprintf(room, specification, word);
    if (length < 0 || length >= room.byteSize()) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT, "printf cannot convert " + specification.getString(0));
    }
    return length;
  }

  private long wordOf(Format.Part part) {
    return arguments.get(ValueLayout.JAVA_LONG_UNALIGNED, part.offset());
  }

  /** Linked at the first conversion. */
  private static final class Variadic {
    private static final MethodHandle CALL =
        Linker.nativeLinker()
            .downcallHandle(
                MemorySegment.ofAddress(SNPRINTF.address()),
                FunctionDescriptor.of(
                    ValueLayout.JAVA_INT,
                    ValueLayout.ADDRESS,
                    ValueLayout.JAVA_LONG,
                    ValueLayout.ADDRESS,
                    ValueLayout.JAVA_LONG,
                    ValueLayout.JAVA_DOUBLE),
                Linker.Option.firstVariadicArg(3));

    /** The word goes in an integer and a floating-point register, and the conversion takes one. */
    static int snprintf(MemorySegment room, MemorySegment specification, long word) {
      try {
        return (int)
            CALL.invokeExact(
                room, room.byteSize(), specification, word, Double.longBitsToDouble(word));
      } catch (Throwable failure) {
        throw OffloadException.from(failure);
      }
    }
  }
}
