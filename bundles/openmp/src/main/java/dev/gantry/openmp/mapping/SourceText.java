package dev.gantry.openmp.mapping;

import dev.gantry.core.observe.Log;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.SourcePosition;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the names and positions that a compiler leaves in the program when it is given -g. */
public final class SourceText {
  /** What flang gives as the file; its procedure says more. */
  private static final String FLANG_FILE = "FIRModule";

  /** flang puts {@code _Q}, the enclosing scopes and a letter before a procedure's name. */
  private static final String KERNEL_SYMBOL =
      "__omp_offloading_\\p{XDigit}+_\\p{XDigit}+_(?:_Q\\w*[PQ])?(.+)_l(\\d+)(?:_\\d+)?";

  private static final int LOCATION_TEXT = 16;
  private static final long PAGE_BYTES = 4096;
  private static final int ASYNCHRONOUS = 1;

  private SourceText() {}

  /**
   * Returns the text of a list item, from {@code ;name;file;line;column;;}. flang puts the file
   * first.
   */
  public static Optional<String> variable(long name) {
    return fields(name)
        .map(
            fields ->
                fields[fields[1].matches(".*\\.[fF](\\d\\d)?") && !fields[2].contains("/") ? 2 : 1])
        .filter(SourceText::isKnown);
  }

  /** Returns a construct's {@code file:line:column}. */
  public static Optional<String> position(long location) {
    SourcePosition place = place(location);
    return place.isKnown() ? Optional.of(place.toString()) : Optional.empty();
  }

  /** Reads {@code ;file;function;line;column;;}. */
  static SourcePosition place(long location) {
    Optional<String[]> read =
        isLoaded(location)
            ? fields(NativeMemory.getLong(location + LOCATION_TEXT))
            : Optional.empty();
    if (read.isEmpty() || !isKnown(read.get()[1])) {
      return SourcePosition.UNKNOWN;
    }
    String[] fields = read.get();
    return new SourcePosition(
        fields[fields[1].equals(FLANG_FILE) ? 2 : 1],
        fields[2],
        number(fields[3]),
        number(fields[4]));
  }

  /** Reads the function and line from a region's symbol, which has them even without -g. */
  static SourcePosition placeOfKernel(String symbol) {
    Matcher parts = Pattern.compile(KERNEL_SYMBOL).matcher(symbol);
    return parts.matches()
        ? new SourcePosition(parts.group(1), parts.group(1), number(parts.group(2)), 0)
        : SourcePosition.UNKNOWN;
  }

  /** Returns the start of a message about a construct: its position if known, and its device. */
  public static String prefix(long location, int deviceNumber) {
    return position(location).map(position -> position + ": ").orElse("")
        + "device "
        + deviceNumber
        + ": ";
  }

  /** Names a list item for a message. */
  public static String item(long name, long begin, long sizeBytes) {
    String range = sizeBytes + " bytes at " + Log.hex(begin);
    return variable(name).map(text -> "'" + text + "' (" + range + ")").orElse(range);
  }

  private static Optional<String[]> fields(long text) {
    if (!isLoaded(text)) {
      return Optional.empty();
    }
    return Optional.of(NativeMemory.getString(text).split(";", -1))
        .filter(fields -> fields.length > 4);
  }

  private static int number(String field) {
    return field.matches("\\d{1,9}") ? Integer.parseInt(field) : 0;
  }

  private static boolean isKnown(String field) {
    return !field.isEmpty() && !field.equals("unknown");
  }

  /** A mapping can outlive the library that made it, and with it the text. */
  private static boolean isLoaded(long address) {
    return address != 0
        && (int) NativeFunction.libc("msync").call(address & -PAGE_BYTES, 1, ASYNCHRONOUS) == 0;
  }
}
