package dev.gantry.driver.kit.internal;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/**
 * The kernels that a stream has started since it was last idle: a GPU does not say which faulted.
 */
public final class Suspects {
  private static final int MAX_NAMED = 4;

  private final String[] names = new String[MAX_NAMED];
  private int count;
  private boolean more;
  private long launches;

  public synchronized void add(String name) {
    launches++;
    for (int index = 0; index < count; index++) {
      if (names[index].equals(name)) {
        return;
      }
    }
    if (count < MAX_NAMED) {
      names[count++] = name;
    } else {
      more = true;
    }
  }

  /** Returns what to pass to {@link #clear} once the work so far is done. */
  public synchronized long launches() {
    return launches;
  }

  public synchronized void clear(long launchesDone) {
    if (launches == launchesDone) {
      count = 0;
      more = false;
    }
  }

  public synchronized List<String> names() {
    List<String> known = new ArrayList<>(Arrays.asList(names).subList(0, count));
    if (more) {
      known.add("others");
    }
    return known;
  }

  /** Returns a device's last failure, which names the kernels of all its streams. */
  public static OffloadException lost(
      DeviceInfo device, Collection<Suspects> streams, String cause) {
    List<String> kernels =
        streams.stream().flatMap(stream -> stream.names().stream()).distinct().toList();
    String culprit =
        switch (kernels.size()) {
          case 0 -> "";
          case 1 -> "the kernel " + kernels.getFirst() + " faulted: ";
          default -> "one of the kernels " + String.join(", ", kernels) + " faulted: ";
        };
    return new OffloadException(
        ErrorCode.BACKEND_FAILURE, device.uid() + " is lost: " + culprit + cause);
  }
}
