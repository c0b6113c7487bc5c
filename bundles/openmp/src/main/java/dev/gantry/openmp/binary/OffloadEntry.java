package dev.gantry.openmp.binary;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.ArrayList;
import java.util.List;

/**
 * A kernel or variable that the compiler lists for the runtime.
 *
 * @param hostAddress the variable on the host, or the address that stands for the kernel
 * @param name its symbol in the device image
 * @param sizeBytes the variable's size, or 0 for a kernel
 * @param flags what else the compiler says of it
 * @param data the {@code requires} clauses, in an entry that only carries those
 */
public record OffloadEntry(long hostAddress, String name, long sizeBytes, int flags, long data) {
  private static final int LINK = 0x1;
  private static final int INDIRECT = 0x8;
  private static final int REQUIRES = 0x10;
  private static final int INDIRECT_VTABLE = 0x20;

  private static final int OLD_BYTES = 32;
  private static final int BYTES = 56;
  private static final int MAX_ENTRIES = 1 << 22;
  private static final int VERSION = 1;
  private static final int KIND_OPENMP = 1;

  /** Reads a table in the layout of clang 19 and older, or of clang 20 and newer. */
  static List<OffloadEntry> readTable(long begin, long end) {
    List<OffloadEntry> entries = new ArrayList<>();
    if (begin == end) {
      return entries;
    }
    boolean old = end - begin >= OLD_BYTES && isOld(begin) && !isOfReplayCommand(begin);
    int entryBytes = old ? OLD_BYTES : BYTES;
    if (end < begin || (end - begin) % entryBytes != 0) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          "the program's table of offload entries has an impossible size, "
              + (end - begin)
              + " bytes");
    }
    if ((end - begin) / entryBytes > MAX_ENTRIES) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          "it has "
              + (end - begin) / entryBytes
              + " offload entries, and the limit is "
              + MAX_ENTRIES);
    }
    for (long at = begin; at < end; at += entryBytes) {
      if (old) {
        entries.add(
            new OffloadEntry(
                NativeMemory.getLong(at),
                nameAt(at + 8),
                NativeMemory.getLong(at + 16),
                NativeMemory.getInt(at + 24),
                NativeMemory.getInt(at + 28)));
      } else if (isOfReplayCommand(at) || kindOf(at) == KIND_OPENMP) {
        entries.add(
            new OffloadEntry(
                NativeMemory.getLong(at + 16),
                nameAt(at + 24),
                NativeMemory.getLong(at + 32),
                NativeMemory.getInt(at + 12),
                NativeMemory.getLong(at + 40)));
      }
    }
    return entries;
  }

  boolean isRequires() {
    return (flags & REQUIRES) != 0;
  }

  boolean isKernel() {
    return sizeBytes == 0 && !isRequires();
  }

  boolean isLink() {
    return (flags & LINK) != 0;
  }

  /** Tells whether the entry is a pointer that holds the address of the program's variable. */
  boolean isReference() {
    return name.endsWith("_decl_tgt_ref_ptr");
  }

  boolean isIndirect() {
    return (flags & (INDIRECT | INDIRECT_VTABLE)) != 0;
  }

  boolean isVtable() {
    return (flags & INDIRECT_VTABLE) != 0;
  }

  /**
   * A new entry starts with a zero word; an old one does so only if it carries {@code requires}.
   */
  private static boolean isOld(long entry) {
    return NativeMemory.getLong(entry) != 0
        || (NativeMemory.getLong(entry + 16) == 0 && NativeMemory.getInt(entry + 24) == REQUIRES);
  }

  /** LLVM 22's llvm-omp-kernel-replay makes a new entry with this start, and no version or kind. */
  private static boolean isOfReplayCommand(long entry) {
    return NativeMemory.getLong(entry) == 0xFFFF_FFFFL && NativeMemory.getLong(entry + 8) == 0;
  }

  private static int kindOf(long entry) {
    int versionAndKind = NativeMemory.getInt(entry + 8);
    if ((versionAndKind & 0xFFFF) != VERSION) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED,
          "the program's offload entries have version "
              + (versionAndKind & 0xFFFF)
              + ", and Gantry reads version "
              + VERSION);
    }
    return versionAndKind >>> 16;
  }

  private static String nameAt(long field) {
    long name = NativeMemory.getLong(field);
    return name == 0 ? "" : NativeMemory.getString(name);
  }
}
