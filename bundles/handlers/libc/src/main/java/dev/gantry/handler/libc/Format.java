package dev.gantry.handler.libc;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A printf format from a kernel, cut into text and conversions, with where their arguments lie. */
final class Format {
  /** What a conversion takes. */
  enum Kind {
    NOTHING(0),
    INT(4),
    LONG(8),
    /** A GPU's {@code long double} is this too. */
    DOUBLE(8),
    STRING(8);

    final int sizeBytes;

    Kind(int sizeBytes) {
      this.sizeBytes = sizeBytes;
    }
  }

  /** A width or precision: written out, or else the argument at an offset, or else absent. */
  record Measure(int written, int offset) {
    static final int ABSENT = Integer.MIN_VALUE;

    int in(MemorySegment arguments) {
      return offset < 0
          ? written
          : Math.max(arguments.get(ValueLayout.JAVA_INT_UNALIGNED, offset), ABSENT + 1);
    }
  }

  /** Text to copy, and then a conversion unless its kind is {@link Kind#NOTHING}. */
  record Part(
      String text,
      Kind kind,
      String flags,
      Measure width,
      Measure precision,
      String suffix,
      int offset) {}

  private static final Pattern CONVERSION =
      Pattern.compile(
          "%(?<position>\\d++\\$)?(?<flags>[-+ #0']*+)(?<width>\\*|\\d++)?(?:\\.(?<precision>\\*|\\d*+))?"
              + "(?<length>hh|h|ll|[lLqjzt])?(?<letter>[diouxXbBcpseEfFgGaAn%])");
  private static final Measure NONE = new Measure(Measure.ABSENT, -1);

  final List<Part> parts = new ArrayList<>();

  private final boolean packed;
  private int argumentBytes;

  /** Each character stands for one byte. What is no conversion stays text, as in the C library. */
  Format(String format, boolean packed) {
    this.packed = packed;
    Matcher conversion = CONVERSION.matcher(format);
    int end = 0;
    for (; conversion.find(); end = conversion.end()) {
      add(format.substring(end, conversion.start()), conversion);
    }
    addText(format.substring(end));
  }

  int argumentBytes() {
    return argumentBytes;
  }

  private void addText(String text) {
    parts.add(new Part(text, Kind.NOTHING, "", NONE, NONE, "", 0));
  }

  private void add(String text, Matcher conversion) {
    String letter = conversion.group("letter");
    String length = Objects.requireNonNullElse(conversion.group("length"), "");
    if (letter.equals("%")) {
      addText(text + "%");
      return;
    }
    if (letter.equals("n")) {
      throw refused(conversion, "a kernel's format may not write to memory");
    }
    if (conversion.group("position") != null || (letter.equals("s") && !length.isEmpty())) {
      throw refused(conversion, "numbered arguments and wide strings are not supported");
    }
    Kind kind = kindOf(letter, length);
    Measure width = measure(conversion, "width");
    Measure precision = measure(conversion, "precision");
    String hostLength =
        kind == Kind.INT ? length : kind == Kind.LONG && !letter.equals("p") ? "l" : "";
    parts.add(
        new Part(
            text,
            kind,
            conversion.group("flags"),
            width,
            precision,
            hostLength + letter,
            take(kind)));
  }

  private static Kind kindOf(String letter, String length) {
    return switch (letter) {
      case "s" -> Kind.STRING;
      case "p" -> Kind.LONG;
      case "c" -> Kind.INT;
      case "e", "E", "f", "F", "g", "G", "a", "A" -> Kind.DOUBLE;
      default -> length.isEmpty() || length.startsWith("h") ? Kind.INT : Kind.LONG;
    };
  }

  private Measure measure(Matcher conversion, String group) {
    String digits = conversion.group(group);
    if (digits == null) {
      return NONE;
    }
    try {
      return digits.equals("*")
          ? new Measure(0, take(Kind.INT))
          : new Measure(Integer.parseInt("0" + digits), -1);
    } catch (NumberFormatException tooLarge) {
      throw refused(conversion, "its " + group + " is too large");
    }
  }

  private int take(Kind kind) {
    int offset = packed ? argumentBytes : (argumentBytes + kind.sizeBytes - 1) & -kind.sizeBytes;
    argumentBytes = offset + kind.sizeBytes;
    return offset;
  }

  private static OffloadException refused(Matcher conversion, String reason) {
    return new OffloadException(
        ErrorCode.INVALID_ARGUMENT, "printf refuses " + conversion.group() + ": " + reason);
  }
}
