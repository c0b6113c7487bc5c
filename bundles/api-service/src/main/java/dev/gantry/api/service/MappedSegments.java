package dev.gantry.api.service;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.api.Mapping;
import java.lang.foreign.MemorySegment;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * The mapped segments of one device view. It is not OpenMP's own table because that copies by bare
 * address, where a segment may be on the heap, or be closed at any moment.
 */
final class MappedSegments {
  /** Storage, with the number of open mappings that lie within it. */
  private static final class Shared {
    final MemorySegment segment;
    final BufferView storage;
    int users;

    Shared(MemorySegment segment, BufferView storage) {
      this.segment = segment;
      this.storage = storage;
    }
  }

  private final DeviceView view;
  private final Lifetime owner;

  /**
   * Native segments by address, and heap segments by their array and then offset. Guarded by this.
   */
  private final IdentityHashMap<Object, TreeMap<Long, Shared>> tables = new IdentityHashMap<>();

  MappedSegments(DeviceView view, Lifetime owner) {
    this.owner = owner;
    this.view = view;
  }

  synchronized Mapping map(MemorySegment segment, Mapping.Type type) {
    // An empty segment shares nothing, even where another has its address.
    Object space = segment.byteSize() == 0 ? new Object() : segment.heapBase().orElse(this);
    TreeMap<Long, Shared> table = tables.getOrDefault(space, new TreeMap<>());
    Map.Entry<Long, Shared> last = table.lowerEntry(segment.address() + segment.byteSize());
    boolean isNew = last == null || last.getValue().segment.asOverlappingSlice(segment).isEmpty();
    Shared shared = last == null || isNew ? create(segment, type) : last.getValue();
    long offset = segment.address() - shared.segment.address();
    if (offset < 0 || offset + segment.byteSize() > shared.segment.byteSize()) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT,
          "a segment of "
              + segment.byteSize()
              + " bytes reaches beyond a mapped one of "
              + shared.segment.byteSize()
              + ", and a mapping cannot grow");
    }
    BufferView buffer = shared.storage.slice(offset, segment.byteSize());
    table.put(shared.segment.address(), shared);
    tables.put(space, table);
    shared.users++;
    Lifetime lifetime = owner.own("the mapping", () -> unmap(space, shared, segment, buffer, type));
    return new MappingView(lifetime, segment, buffer);
  }

  private Shared create(MemorySegment segment, Mapping.Type type) {
    BufferView storage = view.allocate(MemoryKind.DEVICE, segment.byteSize());
    try {
      return new Shared(
          segment,
          type == Mapping.Type.TO || type == Mapping.Type.TO_FROM
              ? BufferView.of(storage.write(segment))
              : storage);
    } catch (RuntimeException failure) {
      storage.close();
      throw failure;
    }
  }

  private synchronized void unmap(
      Object space, Shared shared, MemorySegment segment, BufferView buffer, Mapping.Type type) {
    try (buffer) {
      if (--shared.users > 0) {
        return;
      }
      tables.computeIfPresent(
          space,
          (_, table) ->
              table.remove(shared.segment.address()) != null && table.isEmpty() ? null : table);
      try (BufferView _ = shared.storage) {
        if (type == Mapping.Type.FROM || type == Mapping.Type.TO_FROM) {
          buffer.read(segment);
        }
      }
    }
  }

  private record MappingView(Lifetime lifetime, MemorySegment segment, BufferView buffer)
      implements Mapping {
    @Override
    public void updateDevice() {
      buffer.write(segment);
    }

    @Override
    public void updateHost() {
      buffer.read(segment);
    }

    @Override
    public void close() {
      lifetime.close();
    }
  }
}
