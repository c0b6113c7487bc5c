package dev.gantry.image;

import dev.gantry.ErrorCode;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A 64-bit little-endian ELF file whose segments and sections all lie inside it. */
public final class Elf {
  static final int MAGIC = 0x464C457F;

  private static final int HEADER_BYTES = 64;
  private static final int MAX_SEGMENTS = 256;
  private static final int SEGMENT_BYTES = 56;
  private static final int SECTION_BYTES = 64;
  private static final int SYMBOL_BYTES = 24;
  private static final int SECTION_SYMBOLS = 2;
  private static final int SECTION_NO_BITS = 8;
  private static final int SECTION_DYNAMIC_SYMBOLS = 11;
  private static final int SYMBOL_FUNCTION = 2;

  /** The first word of the LLVM triple, by ELF machine number. */
  private static final Map<Integer, String> MACHINES =
      Map.of(
          21,
          "powerpc64",
          22,
          "s390x",
          62,
          "x86_64",
          183,
          "aarch64",
          190,
          "nvptx64",
          205,
          "spirv64",
          224,
          "amdgcn",
          243,
          "riscv64",
          258,
          "loongarch64");

  record Segment(
      int type, int flags, long offset, long address, long fileBytes, long memoryBytes) {}

  record Section(long nameOffset, int type, long address, long link, Bytes content) {}

  /**
   * An entry of a symbol table.
   *
   * @param name the symbol
   * @param defined whether this file has it, rather than needs it
   * @param function whether it is code
   * @param address its address, relative to where the file is loaded
   * @param sizeBytes its size
   * @param entryOffset where in the file this entry stands
   */
  public record Symbol(
      String name,
      boolean defined,
      boolean function,
      long address,
      long sizeBytes,
      long entryOffset) {}

  private final Bytes file;
  private final List<Segment> segments = new ArrayList<>();
  private final List<Section> sections = new ArrayList<>();

  private Elf(Bytes file) {
    this.file = file;
    Bytes header = file.slice(0, HEADER_BYTES, "the ELF header");
    if (!is64BitLittleEndian(file.memory())) {
      throw Bytes.corrupt("it is not a 64-bit little-endian ELF file");
    }
    if ((header.u16(56) > 0 && header.u16(54) != SEGMENT_BYTES)
        || (header.u16(60) > 0 && header.u16(58) != SECTION_BYTES)) {
      throw Bytes.corrupt("its ELF header gives impossible entry sizes");
    }
    readSegments(
        file.table(
            header.u64(32), header.u16(56), MAX_SEGMENTS, SEGMENT_BYTES, "the segment table"));
    readSections(
        file.table(
            header.u64(40),
            header.u16(60),
            Character.MAX_VALUE,
            SECTION_BYTES,
            "the section table"));
  }

  /** Reads a file's tables, or throws {@link ErrorCode#INVALID_BINARY}. */
  public static Elf read(MemorySegment memory) {
    return new Elf(new Bytes(memory, "the ELF file"));
  }

  /** Tells whether the bytes start as an ELF file does. */
  public static boolean matches(MemorySegment memory) {
    return new Bytes(memory, "the image").startsWith(MAGIC);
  }

  /** Tells whether the bytes start as the kind of ELF file that {@link #read} takes. */
  public static boolean is64BitLittleEndian(MemorySegment memory) {
    Bytes bytes = new Bytes(memory, "the image");
    return bytes.startsWith(MAGIC) && bytes.size() > 5 && bytes.u8(4) == 2 && bytes.u8(5) == 1;
  }

  static boolean isKnownTriple(String triple) {
    for (String machine : MACHINES.values()) {
      if (triple.startsWith(machine)) {
        return true;
      }
    }
    return false;
  }

  /** Names the instruction set as an LLVM triple begins, such as {@code x86_64}. */
  public String machine() {
    String name = MACHINES.get(file.u16(18));
    return name != null ? name : "ELF machine " + file.u16(18);
  }

  /** Returns the content of the first section with this name. */
  public Optional<MemorySegment> section(String name) {
    for (Section section : sections) {
      if (section(file.u16(62)).content().string(section.nameOffset()).equals(name)) {
        return Optional.of(section.content().memory());
      }
    }
    return Optional.empty();
  }

  /** Lists the dynamic symbols in the table's order. */
  public List<Symbol> dynamicSymbols() {
    return symbolsOf(dynamicSymbolTable());
  }

  /** Lists the symbols of both tables, local ones too. */
  public List<Symbol> symbols() {
    List<Symbol> symbols = new ArrayList<>();
    Set<Integer> unread = new HashSet<>(Set.of(SECTION_SYMBOLS, SECTION_DYNAMIC_SYMBOLS));
    for (Section section : sections) {
      if (unread.remove(section.type())) {
        symbols.addAll(symbolsOf(section));
      }
    }
    return symbols;
  }

  private List<Symbol> symbolsOf(Section table) {
    Bytes entries = table.content();
    Bytes names = section(table.link()).content();
    long tableOffset = entries.memory().address() - file.memory().address();
    List<Symbol> symbols = new ArrayList<>();
    for (long at = 0; at < entries.size(); at += SYMBOL_BYTES) {
      symbols.add(
          new Symbol(
              names.string(entries.u32(at)),
              entries.u16(at + 6) != 0,
              (entries.u8(at + 4) & 0xF) == SYMBOL_FUNCTION,
              entries.u64(at + 8),
              entries.u64(at + 16),
              tableOffset + at));
    }
    return symbols;
  }

  /**
   * Checks what the system's dynamic loader would trust blindly: segments, the dynamic section,
   * symbols, hash tables and relocations. Damage inside the instructions cannot be seen.
   */
  public void checkLoadable() {
    new SharedObjectCheck(this).run();
  }

  Bytes file() {
    return file;
  }

  List<Segment> segments() {
    return segments;
  }

  Section dynamicSymbolTable() {
    for (Section section : sections) {
      if (section.type() == SECTION_DYNAMIC_SYMBOLS) {
        return section;
      }
    }
    throw Bytes.corrupt("it has no dynamic symbol table");
  }

  private Section section(long index) {
    if (index >= sections.size()) {
      throw Bytes.corrupt("it refers to section " + index + " of " + sections.size());
    }
    return sections.get((int) index);
  }

  private void readSegments(Bytes table) {
    for (long at = 0; at < table.size(); at += SEGMENT_BYTES) {
      Segment segment =
          new Segment(
              (int) table.u32(at),
              (int) table.u32(at + 4),
              table.u64(at + 8),
              table.u64(at + 16),
              table.u64(at + 32),
              table.u64(at + 40));
      file.slice(segment.offset(), segment.fileBytes(), "a segment");
      segments.add(segment);
    }
  }

  private void readSections(Bytes table) {
    for (long at = 0; at < table.size(); at += SECTION_BYTES) {
      int type = (int) table.u32(at + 4);
      Bytes content =
          type == SECTION_NO_BITS
              ? file.slice(0, 0, "a section")
              : file.slice(table.u64(at + 24), table.u64(at + 32), "a section");
      sections.add(
          new Section(table.u32(at), type, table.u64(at + 16), table.u32(at + 40), content));
    }
  }
}
