package dev.gantry.ompt;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.image.Elf;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A checked copy of a C tool's shared library, or of one that the tool needs. */
public final class ToolLibrary {
  /** The manifest header that gives the path of the tool's library inside its bundle. */
  public static final String HEADER = "Gantry-Native-Tool";

  private static final String START_TOOL = "ompt_start_tool";
  private static final String MACHINE = "x86_64";

  // The dynamic section's entries.
  private static final int ENTRY_BYTES = 16;
  private static final long NEEDED = 1;
  private static final long SONAME = 14;

  private static final int SYMBOL_INFO = 4;
  private static final int WEAK = 2;
  private static final int UNVERSIONED = 1;

  private final String name;
  private final MemorySegment content;
  private final Elf elf;
  private final MemorySegment entries;
  private final MemorySegment strings;

  /** Throws, with the name, unless the bytes are a whole library for this processor. */
  public ToolLibrary(String name, byte[] bytes) {
    this.name = name;
    content = Arena.ofAuto().allocateFrom(ValueLayout.JAVA_BYTE, bytes);
    if (!Elf.matches(content)) {
      throw invalid("is not an ELF shared library");
    }
    try {
      elf = Elf.read(content);
      elf.checkLoadable();
      entries = elf.section(".dynamic").orElse(MemorySegment.NULL);
      strings = elf.section(".dynstr").orElse(MemorySegment.NULL);
    } catch (OffloadException damage) {
      String detail =
          String.valueOf(damage.getMessage()).replaceFirst("^the device image.*?: ", "");
      throw invalid("is not a sound shared library: " + detail);
    }
    if (!elf.machine().equals(MACHINE)) {
      throw invalid("is built for " + elf.machine() + ", and not for " + MACHINE);
    }
  }

  /** Returns where its {@code ompt_start_tool} is, from where the library is loaded, or throws. */
  public long startToolOffset() {
    for (Elf.Symbol symbol : elf.dynamicSymbols()) {
      if (symbol.defined() && symbol.function() && symbol.name().equals(START_TOOL)) {
        return symbol.address();
      }
    }
    throw invalid("does not export the C function " + START_TOOL);
  }

  public Optional<String> soname() {
    return names(SONAME).stream().findFirst();
  }

  /** Returns the names of the libraries that it is linked with. */
  public List<String> needed() {
    return names(NEEDED);
  }

  /**
   * Returns the symbols that it expects of any library at all. Those with a version are left out,
   * as the loader checks that their library has it.
   */
  List<String> requiredSymbols() {
    MemorySegment versions = elf.section(".gnu.version").orElse(MemorySegment.NULL);
    List<Elf.Symbol> symbols = elf.dynamicSymbols();
    List<String> required = new ArrayList<>();
    for (int index = 1; index < symbols.size(); index++) {
      Elf.Symbol symbol = symbols.get(index);
      byte info = content.get(ValueLayout.JAVA_BYTE, symbol.entryOffset() + SYMBOL_INFO);
      boolean versioned =
          index < versions.byteSize() / Character.BYTES
              && versions.getAtIndex(ValueLayout.JAVA_CHAR_UNALIGNED, index) > UNVERSIONED;
      if (!symbol.defined() && info >> 4 != WEAK && !versioned) {
        required.add(symbol.name());
      }
    }
    return required;
  }

  /** Gives itself, and the libraries that it needs, new names that are as long as the old ones. */
  void rename(Map<String, String> newNames) {
    for (long tag : new long[] {NEEDED, SONAME}) {
      for (long offset : offsets(tag)) {
        String newName = newNames.get(stringAt(offset));
        if (newName != null) {
          strings
              .asSlice(offset)
              .copyFrom(MemorySegment.ofArray(newName.getBytes(StandardCharsets.UTF_8)));
        }
      }
    }
  }

  public MemorySegment content() {
    return content;
  }

  private List<String> names(long tag) {
    return offsets(tag).stream().map(this::stringAt).toList();
  }

  private List<Long> offsets(long tag) {
    List<Long> offsets = new ArrayList<>();
    for (long at = 0; at + ENTRY_BYTES <= entries.byteSize(); at += ENTRY_BYTES) {
      if (entries.get(ValueLayout.JAVA_LONG_UNALIGNED, at) == tag) {
        offsets.add(entries.get(ValueLayout.JAVA_LONG_UNALIGNED, at + Long.BYTES));
      }
    }
    return offsets;
  }

  private String stringAt(long offset) {
    try {
      return strings.getString(offset);
    } catch (IndexOutOfBoundsException | IllegalArgumentException outside) {
      throw invalid("is not a sound shared library: a library's name lies outside its strings");
    }
  }

  private OffloadException invalid(String what) {
    return new OffloadException(ErrorCode.INVALID_BINARY, name + " " + what);
  }
}
