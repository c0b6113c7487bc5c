package dev.gantry.core.config;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The values of each {@link Limit} now. One that cannot be read throws, and so lets nothing by. */
public final class Limits {
  private final RuntimeSettings settings;
  private final Map<Limit, Limit.Values> lastRead = new ConcurrentHashMap<>();

  Limits(RuntimeSettings settings) {
    this.settings = settings;
  }

  /** Returns a limit's value for a bundle, which may be {@link Limit#UNSET}. */
  public long of(Limit limit, String bundleName) {
    return read(limit).of(bundleName);
  }

  /** Returns {@link Limit#NONE} if the bundle has no quota. */
  public long quotaBytes(String bundleName) {
    long bytes = of(Limit.QUOTA, bundleName);
    return bytes == Limit.UNSET ? Limit.NONE : bytes;
  }

  /** Likewise, but gives 0 for one that cannot be read. */
  public long quotaOrZero(String bundleName) {
    try {
      return quotaBytes(bundleName);
    } catch (OffloadException unreadable) {
      return 0;
    }
  }

  /** Where that cannot be read, it isolates: that refuses nothing, and is the safe side. */
  public boolean isolates(String bundleName) {
    try {
      return of(Limit.ISOLATION, bundleName) == 1;
    } catch (OffloadException unreadable) {
      return true;
    }
  }

  /** Lists the environment's values that cannot be read, and the entries that match no name. */
  public List<String> doubts(Set<String> bundleNames) {
    List<String> doubts = new ArrayList<>();
    for (Limit limit : Limit.values()) {
      try {
        for (String name : read(limit).exceptions().keySet()) {
          if (!bundleNames.contains(name)) {
            doubts.add(
                limit.setting()
                    + " has an entry for "
                    + name
                    + ", which is no installed bundle's symbolic name");
          }
        }
      } catch (OffloadException unreadable) {
        doubts.add(
            unreadable.getMessage()
                + (limit == Limit.ISOLATION
                    ? "; so every bundle is isolated"
                    : "; so all that it limits is refused"));
      }
    }
    return doubts;
  }

  private Limit.Values read(Limit limit) {
    String cause = settings.whyUnreadable(limit);
    if (cause != null) {
      throw unreadable(limit, cause);
    }
    String text = Objects.requireNonNullElse(settings.valueOf(limit.setting()), "");
    Limit.Values values = lastRead.get(limit);
    if (values == null || !values.text().equals(text)) {
      try {
        values = limit.read(text);
      } catch (OffloadException mistyped) {
        throw unreadable(limit, mistyped.getMessage());
      }
      lastRead.put(limit, values);
    }
    return values;
  }

  private static OffloadException unreadable(Limit limit, String cause) {
    return new OffloadException(
        ErrorCode.INVALID_VALUE, "the limit " + limit.setting() + " cannot be read: " + cause);
  }
}
