package dev.gantry.tool.check;

import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.ffi.ProgramLibrary;
import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.Ending;
import dev.gantry.spi.tool.Tool;
import dev.gantry.tool.check.Ranges.Range;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Lets a program's AddressSanitizer see what it would if the host device's memory came from {@code
 * malloc} and were copied by {@code memcpy}.
 */
final class SanitizerBounds implements Tool {
  static final String REPORT = "__asan_report_error";

  private static final long MARGIN_BYTES = 64 << 10;

  // Each byte of the sanitizer's map stands for eight, and this value for the edge of a heap block.
  private static final int MAP_SHIFT = 3;
  private static final byte HEAP_EDGE = (byte) 0xFA;

  private final NativeFunction poison;
  private final NativeFunction unpoison;
  private final NativeFunction findPoison;
  private final NativeFunction report;
  private final long mapOffset;
  private final Map<Place, Block> blocks = new ConcurrentHashMap<>();

  SanitizerBounds(ProgramLibrary sanitizer) {
    poison = new NativeFunction(sanitizer.address("__asan_poison_memory_region"));
    unpoison = new NativeFunction(sanitizer.address("__asan_unpoison_memory_region"));
    findPoison = new NativeFunction(sanitizer.address("__asan_region_is_poisoned"));
    report = new NativeFunction(sanitizer.address(REPORT));
    try (Arena arena = Arena.ofConfined()) {
      long words = arena.allocate(ValueLayout.JAVA_LONG, 2).address();
      new NativeFunction(sanitizer.address("__asan_get_shadow_mapping"))
          .call(words, words + Long.BYTES);
      mapOffset = NativeMemory.getLong(words + Long.BYTES);
    }
  }

  @Override
  public long marginBytes() {
    return MARGIN_BYTES;
  }

  @Override
  public void dataOperationBegin(DataOperation operation) {
    switch (operation.kind()) {
      case TO_DEVICE, FROM_DEVICE -> {
        long bad = findPoison.call(operation.hostAddress(), operation.sizeBytes());
        if (bad != 0) {
          long writes = operation.kind() == DataOperation.Kind.FROM_DEVICE ? 1 : 0;
          report.call(operation.returnAddress(), 0, 0, bad, writes, operation.sizeBytes());
        }
      }
      case DELETE -> Optional.ofNullable(blocks.remove(placeOf(operation))).ifPresent(this::open);
      default -> {}
    }
  }

  @Override
  public void dataOperationEnd(DataOperation operation) {
    if (operation.kind() == DataOperation.Kind.ALLOCATE
        && !operation.failed()
        && operation.device().hasHostMemory()) {
      Block block =
          new Block(
              operation.deviceAddress(),
              operation.sizeBytes(),
              operation.storage().orElse(null),
              0);
      blocks.put(placeOf(operation), block);
      edgesOf(block).forEach(this::forbid);
    }
  }

  @Override
  public void finish(Ending ending) {
    blocks.values().forEach(this::open);
  }

  private void forbid(Range edge) {
    poison.call(edge.begin(), edge.sizeBytes());
    // The report then names a heap block's overflow, and not a use of what the program has
    // poisoned.
    long first = Math.ceilDiv(edge.begin(), 1L << MAP_SHIFT);
    NativeMemory.fill(mapOffset + first, HEAP_EDGE, Math.max(0, (edge.end() >> MAP_SHIFT) - first));
  }

  private void open(Block block) {
    edgesOf(block).forEach(edge -> unpoison.call(edge.begin(), edge.sizeBytes()));
  }

  /** Without margins, what lies before a block is another's. */
  private static List<Range> edgesOf(Block block) {
    long end = block.begin + block.sizeBytes;
    long before = block.storage == null ? 0 : block.storage.bytesBefore();
    return List.of(
        new Range(block.begin - Math.min(before, MARGIN_BYTES), block.begin),
        new Range(end, Math.min(block.reach().end(), end + MARGIN_BYTES) & -(1L << MAP_SHIFT)));
  }

  private static Place placeOf(DataOperation operation) {
    return new Place(operation.device().number(), operation.deviceAddress());
  }
}
