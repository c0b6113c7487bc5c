package dev.gantry.driver.amdgpu;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.image.Elf;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A code object's description of its kernels: an ELF note, in the part of MessagePack that LLVM
 * writes.
 */
final class Metadata {
  private static final int NOTE_TYPE = 32;
  private static final int MAX_DEPTH = 16;

  private Metadata() {}

  /** Returns each kernel's entry by its name, in JDK types. */
  static Map<String, Map<?, ?>> kernelsOf(Elf elf) {
    ByteBuffer notes =
        elf.section(".note")
            .orElseThrow(() -> corrupt("it has no notes"))
            .asByteBuffer()
            .order(ByteOrder.LITTLE_ENDIAN);
    Map<String, Map<?, ?>> kernels = new HashMap<>();
    try {
      while (notes.hasRemaining()) {
        int nameBytes = notes.getInt();
        int contentBytes = notes.getInt();
        int type = notes.getInt();
        int content = Math.addExact(notes.position(), padded(nameBytes));
        if (type == NOTE_TYPE
            && read(notes.slice(content, contentBytes), 0) instanceof Map<?, ?> root) {
          maps(root, "amdhsa.kernels")
              .forEach(kernel -> kernels.put(String.valueOf(kernel.get(".name")), kernel));
        }
        notes.position(Math.addExact(content, padded(contentBytes)));
      }
    } catch (java.nio.BufferUnderflowException
        | IndexOutOfBoundsException
        | IllegalArgumentException
        | ArithmeticException cut) {
      throw corrupt("its notes are cut short");
    }
    return kernels;
  }

  static List<Map<?, ?>> maps(Map<?, ?> map, String key) {
    List<Map<?, ?>> found = new ArrayList<>();
    for (Object item : map.get(key) instanceof List<?> list ? list : List.of()) {
      if (item instanceof Map<?, ?> each) {
        found.add(each);
      }
    }
    return found;
  }

  static int number(Map<?, ?> map, String key) {
    if (map.get(key) instanceof Long number && number >= 0 && number <= Integer.MAX_VALUE) {
      return number.intValue();
    }
    throw corrupt("its metadata has no usable " + key);
  }

  static OffloadException corrupt(String detail) {
    return new OffloadException(ErrorCode.INVALID_BINARY, "the device image is corrupt: " + detail);
  }

  private static int padded(int sizeBytes) {
    return Math.toIntExact((Integer.toUnsignedLong(sizeBytes) + 3) & -4);
  }

  private static Object read(ByteBuffer bytes, int depth) {
    int tag = Byte.toUnsignedInt(bytes.get());
    if (depth > MAX_DEPTH) {
      throw corrupt("its metadata is nested too deeply");
    }
    if (tag < 0x80 || tag >= 0xE0) {
      return (long) (byte) tag;
    }
    if (tag < 0xC0) {
      return tag < 0x90
          ? readMap(bytes, tag & 15, depth)
          : tag < 0xA0 ? readList(bytes, tag & 15, depth) : readText(bytes, tag & 31);
    }
    return switch (tag) {
      case 0xC2, 0xC3 -> tag == 0xC3;
      case 0xCC, 0xCD, 0xCE, 0xCF -> readNumber(bytes, 1 << (tag - 0xCC));
      case 0xD9, 0xDA, 0xDB -> readText(bytes, readNumber(bytes, 1 << (tag - 0xD9)));
      case 0xDC, 0xDD -> readList(bytes, readNumber(bytes, 2 << (tag - 0xDC)), depth);
      case 0xDE, 0xDF -> readMap(bytes, readNumber(bytes, 2 << (tag - 0xDE)), depth);
      default -> throw corrupt("its metadata has the unknown tag " + tag);
    };
  }

  private static long readNumber(ByteBuffer bytes, int sizeBytes) {
    long value = 0;
    for (int index = 0; index < sizeBytes; index++) {
      value = value << Byte.SIZE | Byte.toUnsignedInt(bytes.get());
    }
    return value;
  }

  private static String readText(ByteBuffer bytes, long sizeBytes) {
    ByteBuffer text = bytes.slice(bytes.position(), Math.toIntExact(sizeBytes));
    bytes.position(bytes.position() + text.limit());
    return StandardCharsets.UTF_8.decode(text).toString();
  }

  private static List<Object> readList(ByteBuffer bytes, long count, int depth) {
    List<Object> list = new ArrayList<>();
    while (list.size() < count) {
      list.add(read(bytes, depth + 1));
    }
    return list;
  }

  private static Map<Object, Object> readMap(ByteBuffer bytes, long count, int depth) {
    Map<Object, Object> map = new HashMap<>();
    for (long index = 0; index < count; index++) {
      map.put(read(bytes, depth + 1), read(bytes, depth + 1));
    }
    return map;
  }
}
