package dev.gantry.image;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Follows every table that the dynamic loader follows, so that damage is not met as a crash. */
final class SharedObjectCheck {
  private static final int TYPE_SHARED = 3;
  private static final int SEGMENT_LOAD = 1;
  private static final int SEGMENT_DYNAMIC = 2;
  private static final int SEGMENT_RELRO = 0x6474E552;
  private static final int EXECUTABLE = 1;
  private static final int WRITABLE = 2;
  private static final int READABLE = 4;
  private static final long MAX_ADDRESS = 1L << 46;
  private static final int RELOCATION_BYTES = 24;
  private static final int X86_RELATIVE = 8;

  private static final long NEEDED = 1;
  private static final long PLT_RELOCATIONS_SIZE = 2;
  private static final long HASH = 4;
  private static final long STRINGS = 5;
  private static final long SYMBOLS = 6;
  private static final long RELOCATIONS = 7;
  private static final long RELOCATIONS_SIZE = 8;
  private static final long RELOCATION_SIZE = 9;
  private static final long STRINGS_SIZE = 10;
  private static final long INIT = 12;
  private static final long FINI = 13;
  private static final long PLT_RELOCATION_KIND = 20;
  private static final long TEXT_RELOCATIONS = 22;
  private static final long PLT_RELOCATIONS = 23;
  private static final long INIT_ARRAY = 25;
  private static final long FINI_ARRAY = 26;
  private static final long GNU_HASH = 0x6FFFFEF5L;
  private static final long SYMBOL_VERSIONS = 0x6FFFFFF0L;
  private static final long RELATIVE_COUNT = 0x6FFFFFF9L;
  private static final long VERSIONS_NEEDED = 0x6FFFFFFEL;

  private final Elf elf;
  private final List<Elf.Segment> loaded = new ArrayList<>();
  private final Map<Long, Long> tags = new HashMap<>();
  private final List<Long> libraryNames = new ArrayList<>();

  SharedObjectCheck(Elf elf) {
    this.elf = elf;
  }

  void run() {
    require(elf.file().u16(16) == TYPE_SHARED, "it is not a shared object");
    readDynamicSection(checkSegments());
    Bytes strings = content(tag(STRINGS), tag(STRINGS_SIZE), "the string table");
    Set<String> libraries = new HashSet<>();
    for (long name : libraryNames) {
      libraries.add(strings.string(name));
    }
    List<Elf.Symbol> symbols = checkSymbols();
    checkHashTable(symbols.size());
    checkVersions(strings, libraries, symbols.size());
    if (tags.containsKey(RELOCATIONS)) {
      require(tag(RELOCATION_SIZE) == RELOCATION_BYTES, "its relocations have an impossible size");
      checkRelocations(
          RELOCATIONS, RELOCATIONS_SIZE, tags.getOrDefault(RELATIVE_COUNT, 0L), symbols.size());
    }
    if (tags.containsKey(PLT_RELOCATIONS) || tags.containsKey(PLT_RELOCATION_KIND)) {
      require(tag(PLT_RELOCATION_KIND) == RELOCATIONS, "its relocations are of an unknown kind");
      checkRelocations(PLT_RELOCATIONS, PLT_RELOCATIONS_SIZE, 0, symbols.size());
    }
    checkConstructors(INIT, INIT_ARRAY);
    checkConstructors(FINI, FINI_ARRAY);
  }

  private Elf.Segment checkSegments() {
    long end = 0;
    for (Elf.Segment segment : elf.segments()) {
      if (segment.type() == SEGMENT_LOAD) {
        require(
            segment.address() >= end
                && segment.address() < MAX_ADDRESS
                && segment.memoryBytes() >= segment.fileBytes()
                && segment.memoryBytes() < MAX_ADDRESS,
            "a segment has an impossible address or size");
        end = segment.address() + segment.memoryBytes();
        loaded.add(segment);
      }
    }
    Elf.Segment dynamic = null;
    for (Elf.Segment segment : elf.segments()) {
      if (segment.type() == SEGMENT_DYNAMIC) {
        dynamic = segment;
      } else if (segment.type() == SEGMENT_RELRO) {
        require(isMapped(segment.address(), 0, WRITABLE), "its protected range is not in its data");
      }
    }
    if (dynamic == null) {
      throw Bytes.corrupt("it has no dynamic section");
    }
    return dynamic;
  }

  private void readDynamicSection(Elf.Segment segment) {
    Bytes entries = content(segment.address(), segment.fileBytes(), "the dynamic section");
    for (long at = 0; entries.u64(at) != 0; at += 16) {
      tags.put(entries.u64(at), entries.u64(at + 8));
      if (entries.u64(at) == NEEDED) {
        libraryNames.add(entries.u64(at + 8));
      }
    }
  }

  private List<Elf.Symbol> checkSymbols() {
    require(elf.dynamicSymbolTable().address() == tag(SYMBOLS), "its symbol table is misplaced");
    List<Elf.Symbol> symbols = elf.dynamicSymbols();
    for (Elf.Symbol symbol : symbols) {
      if (symbol.defined() && symbol.function() && !isMapped(symbol.address(), 1, EXECUTABLE)) {
        throw Bytes.corrupt("the function " + symbol.name() + " lies outside its code");
      }
    }
    return symbols;
  }

  private void checkHashTable(int symbolCount) {
    if (!tags.containsKey(GNU_HASH)) {
      content(tag(HASH), 8, "the hash table");
      return;
    }
    Bytes header = content(tag(GNU_HASH), 16, "the hash table");
    long filterWords = header.u32(8);
    require(header.u32(0) > 0 && Long.bitCount(filterWords) == 1, "its hash table is damaged");
    Bytes buckets =
        content(tag(GNU_HASH) + 16 + 8 * filterWords, 4 * header.u32(0), "the hash table");
    for (long at = 0; at < buckets.size(); at += 4) {
      long first = buckets.u32(at);
      require(
          first == 0 || (first >= header.u32(4) && first < symbolCount),
          "its hash table is damaged");
    }
  }

  private void checkVersions(Bytes strings, Set<String> libraries, int symbolCount) {
    if (!tags.containsKey(VERSIONS_NEEDED)) {
      return;
    }
    long highest = 1;
    long step = 1;
    for (long at = tag(VERSIONS_NEEDED); step != 0; at += step) {
      Bytes need = content(at, 16, "the version table");
      require(libraries.contains(strings.string(need.u32(4))), "a version names no needed library");
      long innerStep = 1;
      for (long inner = at + need.u32(8); innerStep != 0; inner += innerStep) {
        Bytes version = content(inner, 16, "the version table");
        strings.string(version.u32(8));
        highest = Math.max(highest, version.u16(6) & 0x7FFF);
        innerStep = version.u32(12);
      }
      step = need.u32(12);
    }
    Bytes versions = content(tag(SYMBOL_VERSIONS), 2L * symbolCount, "the symbol versions");
    for (long at = 0; at < versions.size(); at += 2) {
      require((versions.u16(at) & 0x7FFF) <= highest, "a symbol has an unknown version");
    }
  }

  private void checkRelocations(
      long addressTag, long sizeTag, long relativeCount, int symbolCount) {
    Bytes table = content(tag(addressTag), tag(sizeTag), "the relocations");
    require(table.size() % RELOCATION_BYTES == 0, "its relocations have an impossible size");
    require(
        relativeCount >= 0 && relativeCount <= table.size() / RELOCATION_BYTES,
        "it miscounts its relocations");
    int access = tags.containsKey(TEXT_RELOCATIONS) ? READABLE : WRITABLE;
    boolean x86 = elf.machine().equals("x86_64");
    for (long at = 0; at < table.size(); at += RELOCATION_BYTES) {
      long type = table.u32(at + 8);
      require(
          type == 0 || isMapped(table.u64(at), Long.BYTES, access),
          "a relocation points outside its data");
      require(table.u32(at + 12) < symbolCount, "a relocation names no symbol");
      if (x86) {
        require(
            type == X86_RELATIVE || at / RELOCATION_BYTES >= relativeCount,
            "it miscounts its relocations");
        if (isConstructorSlot(table.u64(at)) && type == X86_RELATIVE) {
          require(
              isMapped(table.u64(at + 16), 1, EXECUTABLE), "a constructor lies outside its code");
        }
      }
    }
  }

  /** The tag that gives an array's size is two above the one that gives its address. */
  private void checkConstructors(long functionTag, long arrayTag) {
    if (tags.containsKey(functionTag)) {
      require(isMapped(tag(functionTag), 1, EXECUTABLE), "a constructor lies outside its code");
    }
    if (tags.containsKey(arrayTag)) {
      content(tag(arrayTag), tag(arrayTag + 2), "the constructor table");
    }
  }

  private boolean isConstructorSlot(long address) {
    return isInArray(INIT_ARRAY, address) || isInArray(FINI_ARRAY, address);
  }

  private boolean isInArray(long arrayTag, long address) {
    return tags.containsKey(arrayTag)
        && address >= tag(arrayTag)
        && address - tag(arrayTag) < tag(arrayTag + 2);
  }

  private boolean isMapped(long address, long sizeBytes, int access) {
    for (Elf.Segment segment : loaded) {
      if ((segment.flags() & access) != 0
          && address >= segment.address()
          && address - segment.address() <= segment.memoryBytes() - sizeBytes) {
        return true;
      }
    }
    return false;
  }

  private Bytes content(long address, long sizeBytes, String part) {
    for (Elf.Segment segment : loaded) {
      long offset = address - segment.address();
      if ((segment.flags() & READABLE) != 0 && offset >= 0 && offset < segment.fileBytes()) {
        return elf.file()
            .slice(segment.offset(), segment.fileBytes(), "its segment")
            .slice(offset, sizeBytes, part);
      }
    }
    throw Bytes.corrupt(part + " lies outside its segments");
  }

  private long tag(long tag) {
    Long value = tags.get(tag);
    if (value == null) {
      throw Bytes.corrupt("its dynamic section lacks entry 0x" + Long.toHexString(tag));
    }
    return value;
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw Bytes.corrupt(otherwise);
    }
  }
}
