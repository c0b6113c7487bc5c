package dev.gantry.openmp.mapping;

import dev.gantry.spi.ffi.NativeMemory;
import org.jspecify.annotations.Nullable;

/**
 * Turns what user-defined mappers produced into entries. For an array, a mapper repeats the same
 * few components for each element, so those that add nothing are dropped and neighbours are joined.
 */
final class MapperComponents {
  // The C library's buffer: a count and the address of the components, each of these six words.
  private static final int ITEMS = 8;
  private static final int BASE = 0;
  private static final int BEGIN = 8;
  private static final int SIZE = 16;
  private static final int TYPE = 24;
  private static final int NAME = 32;
  private static final int PARENT = 40;
  private static final int COMPONENT_BYTES = 48;

  /** What a clause says of an item, it says of everything that the item's mapper maps. */
  private static final long INHERITED =
      MapType.ALWAYS | MapType.DELETE | MapType.CLOSE | MapType.HOLD;

  private static final long IRRELEVANT =
      MapType.MEMBER_OF | MapType.IMPLICIT | MapType.KERNEL_PARAMETER | MapType.RETURN;

  private final MapList list;
  private MapList.@Nullable Entry container;
  private MapList.@Nullable Entry lastMember;

  MapperComponents(MapList list) {
    this.list = list;
  }

  void append(long buffer) {
    long component = NativeMemory.getLong(buffer + ITEMS);
    int previousParent = -1;
    for (long left = NativeMemory.getLong(buffer); left > 0; left--, component += COMPONENT_BYTES) {
      int parent = NativeMemory.getInt(component + PARENT);
      if (parent != previousParent) {
        container = null;
        lastMember = null;
        previousParent = parent;
      }
      append(list.get(parent), component);
    }
  }

  private void append(MapList.Entry item, long component) {
    long begin = NativeMemory.getLong(component + BEGIN);
    long sizeBytes = NativeMemory.getLong(component + SIZE);
    long type = NativeMemory.getLong(component + TYPE) & ~IRRELEVANT;
    boolean plain = !MapType.has(type, MapType.POINTER_AND_OBJECT | MapType.ATTACH);
    boolean insideItem = plain && begin >= item.begin && begin + sizeBytes <= item.end();
    if (!MapType.has(type, MapType.ATTACH)) {
      type |= item.type & (insideItem ? INHERITED | MapType.PRESENT | MapType.IMPLICIT : INHERITED);
    }
    // The mapper's own count of members overflows its field, and only "is a member" matters.
    if (container != null || !MapType.has(item.type, MapType.POINTER_AND_OBJECT)) {
      type |= MapType.MEMBER_OF;
    }
    if (insideItem && isAbsorbed(begin, sizeBytes, type)) {
      return;
    }
    long name = NativeMemory.getLong(component + NAME);
    MapList.Entry entry =
        list.add(
            NativeMemory.getLong(component + BASE),
            begin,
            sizeBytes,
            type,
            name != 0 ? name : item.name);
    if (container == null) {
      container = entry;
    } else if (insideItem) {
      lastMember = entry;
    }
  }

  private boolean isAbsorbed(long begin, long sizeBytes, long type) {
    MapList.Entry whole = container;
    if (whole == null || sizeBytes <= 0) {
      return false;
    }
    if (type == whole.type && begin >= whole.begin && begin + sizeBytes <= whole.end()) {
      return true;
    }
    MapList.Entry member = lastMember;
    if (member != null
        && type == member.type
        && begin == member.end()
        && begin + sizeBytes <= whole.end()) {
      member.sizeBytes += sizeBytes;
      return true;
    }
    return false;
  }
}
