package dev.gantry.driver.host;

import dev.gantry.spi.ffi.NativeFunction;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** How much memory this process may have. The JDK can tell too, but loads many classes to do it. */
final class MemoryLimit {
  private static final int SC_PAGESIZE = 30;
  private static final int SC_PHYS_PAGES = 85;

  private MemoryLimit() {}

  /** Returns the machine's memory, or the limit of the process's control group if that is less. */
  static long bytes() {
    NativeFunction sysconf = NativeFunction.libc("sysconf");
    long least = sysconf.call(SC_PHYS_PAGES) * sysconf.call(SC_PAGESIZE);
    for (String line : read(new File("/proc/thread-self/cgroup")).split("\n", -1)) {
      String group = line.substring(Math.max(0, line.indexOf('/')));
      if (line.contains(":memory:")) {
        least = Math.min(least, limitOf("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
      } else if (line.startsWith("0::")) {
        least = Math.min(least, limitOf("/sys/fs/cgroup", group, "memory.max"));
      }
    }
    return least;
  }

  /** A group is held to the limits of all those above it. One that has none says "max". */
  private static long limitOf(String root, String group, String name) {
    long least = Long.MAX_VALUE;
    for (File each = new File(group); each != null; each = each.getParentFile()) {
      String limit = read(new File(new File(root, each.getPath()), name));
      if (!limit.isEmpty() && !limit.equals("max")) {
        least = Math.min(least, Long.parseLong(limit));
      }
    }
    return least;
  }

  /** Returns nothing for a file that this system lacks. */
  private static String read(File file) {
    try (InputStream in = new FileInputStream(file)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8).strip();
    } catch (IOException absent) {
      return "";
    }
  }
}
