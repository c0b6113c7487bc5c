package dev.gantry.openmp.binary;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.memory.SizeClasses;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The profile counters of a GPU image, in version 10 of LLVM's raw format. */
final class RawProfile {
  private static final String VERSION_SYMBOL = "__llvm_profile_raw_version";
  private static final String RECORD_PREFIX = "__profd_";
  private static final String COUNTERS_PREFIX = "__profc_";
  private static final String NAMES_PREFIX = "__llvm_prf_nm";

  private static final long MAGIC = 0xFF6C70726F667281L;
  private static final int VERSION = 10;
  private static final int VALUE_KINDS = 3;

  // A function's record: hashes of its name and shape, four addresses, and then counts.
  private static final int RECORD_BYTES = 64;
  private static final int COUNTERS_ADDRESS = 16;
  private static final int ADDRESSES_BYTES = 32;
  private static final int VALUE_SITES = 52;

  private final ByteArrayOutputStream records = new ByteArrayOutputStream();
  private final ByteArrayOutputStream counters = new ByteArrayOutputStream();
  private final ByteArrayOutputStream names = new ByteArrayOutputStream();
  private final ByteArrayOutputStream values = new ByteArrayOutputStream();
  private final long version;

  /** Reads an image's variables, whose symbols are given, through a function. */
  RawProfile(NavigableSet<String> symbols, Function<String, MemorySegment> variable) {
    version =
        symbols.contains(VERSION_SYMBOL)
            ? variable.apply(VERSION_SYMBOL).get(ValueLayout.JAVA_LONG, 0)
            : VERSION;
    for (String symbol : startingWith(symbols, RECORD_PREFIX)) {
      MemorySegment record = variable.apply(symbol);
      if (record.byteSize() != RECORD_BYTES || (int) version != VERSION) {
        throw new OffloadException(
            ErrorCode.UNSUPPORTED,
            "its profile is not in version " + VERSION + " of LLVM's format");
      }
      add(record, variable.apply(COUNTERS_PREFIX + symbol.substring(RECORD_PREFIX.length())));
    }
    for (String symbol : startingWith(symbols, NAMES_PREFIX)) {
      names.writeBytes(variable.apply(symbol).toArray(ValueLayout.JAVA_BYTE));
    }
  }

  static boolean isIn(NavigableSet<String> symbols) {
    return !startingWith(symbols, RECORD_PREFIX).isEmpty();
  }

  byte[] bytes() {
    long[] header = {
      MAGIC,
      version,
      0,
      records.size() / RECORD_BYTES,
      0,
      counters.size() / Long.BYTES,
      0,
      0,
      0,
      names.size(),
      0,
      0,
      0,
      0,
      0,
      VALUE_KINDS - 1
    };
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    file.writeBytes(MemorySegment.ofArray(header).toArray(ValueLayout.JAVA_BYTE));
    for (ByteArrayOutputStream part : List.of(records, counters, names, values)) {
      file.writeBytes(Arrays.copyOf(part.toByteArray(), padded(part.size())));
    }
    return file.toByteArray();
  }

  /** The file gives the counters' place relative to the record's own. */
  private void add(MemorySegment record, MemorySegment counts) {
    record.asSlice(COUNTERS_ADDRESS, ADDRESSES_BYTES).fill((byte) 0);
    record.set(ValueLayout.JAVA_LONG, COUNTERS_ADDRESS, (long) counters.size() - records.size());
    records.writeBytes(record.toArray(ValueLayout.JAVA_BYTE));
    counters.writeBytes(counts.toArray(ValueLayout.JAVA_BYTE));
    addEmptyValueSites(
        record
            .asSlice(VALUE_SITES, (long) VALUE_KINDS * Character.BYTES)
            .toArray(ValueLayout.JAVA_CHAR));
  }

  /**
   * A size and a count of kinds; then for each, its number, its sites and their numbers of values.
   */
  private void addEmptyValueSites(char[] sitesByKind) {
    int[] kinds = IntStream.range(0, VALUE_KINDS).filter(kind -> sitesByKind[kind] > 0).toArray();
    if (kinds.length == 0) {
      return;
    }
    int sizeBytes =
        Long.BYTES + Arrays.stream(kinds).map(kind -> Long.BYTES + padded(sitesByKind[kind])).sum();
    ByteBuffer block =
        ByteBuffer.allocate(sizeBytes)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(sizeBytes)
            .putInt(kinds.length);
    for (int kind : kinds) {
      block.putInt(kind).putInt(sitesByKind[kind]).put(new byte[padded(sitesByKind[kind])]);
    }
    values.writeBytes(block.array());
  }

  private static int padded(int sizeBytes) {
    return (int) SizeClasses.roundUp(sizeBytes, Long.BYTES);
  }

  private static Set<String> startingWith(NavigableSet<String> symbols, String prefix) {
    return symbols.subSet(prefix, prefix + Character.MAX_VALUE);
  }
}
