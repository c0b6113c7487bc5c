package dev.gantry.lending.server;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Numbers that stand for objects in messages. Looking one up takes no lock. */
final class Handles<T> {
  private final String noun;
  private final ArrayDeque<Integer> vacant = new ArrayDeque<>();
  private volatile AtomicReferenceArray<@Nullable T> objects = new AtomicReferenceArray<>(16);
  private int used;

  Handles(String noun) {
    this.noun = noun;
  }

  synchronized int add(T object) {
    if (used == objects.length()) {
      AtomicReferenceArray<@Nullable T> more = new AtomicReferenceArray<>(2 * used);
      for (int handle = 0; handle < used; handle++) {
        more.set(handle, objects.get(handle));
      }
      objects = more;
    }
    int handle = vacant.isEmpty() ? used++ : vacant.pop();
    objects.set(handle, object);
    return handle;
  }

  T get(int handle) {
    AtomicReferenceArray<@Nullable T> current = objects;
    T object = handle >= 0 && handle < current.length() ? current.get(handle) : null;
    if (object == null) {
      throw new OffloadException(
          ErrorCode.INVALID_NULL_HANDLE, "there is no " + noun + " " + handle);
    }
    return object;
  }

  synchronized T remove(int handle) {
    T object = get(handle);
    objects.set(handle, null);
    vacant.push(handle);
    return object;
  }

  synchronized List<T> all() {
    return IntStream.range(0, used).mapToObj(objects::get).filter(Objects::nonNull).toList();
  }
}
