package dev.gantry.tool.trace;

import dev.gantry.spi.tool.Json;
import dev.gantry.spi.tool.SourcePosition;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One kind of slice at one place in the program, with its totals. Its timeline's lock guards it.
 */
final class Site {
  /** What slices are grouped by. The generated methods take the JIT a second to make fast. */
  record Key(Category category, String action, String name, SourcePosition position) {
    @Override
    public int hashCode() {
      return 31 * (31 * action.hashCode() + name.hashCode()) + position.line();
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key key
          && category == key.category
          && action.equals(key.action)
          && name.equals(key.name)
          && Objects.equals(position, key.position);
    }
  }

  /** The categories, as the file has them. */
  enum Category {
    CONSTRUCT,
    KERNEL,
    TRANSFER,
    MEMORY
  }

  final Key key;

  /** What its slices are called. */
  final String title;

  /** The start of its slices' records, up to the place for more arguments. */
  final byte[] opening;

  long count;
  long nanos;
  long bytes;
  long lastTrackKey;
  int lastTrack;

  Site(Key key, String name, long processId) {
    this.key = key;
    title = (key.action() + " " + name).strip();
    opening =
        (",\n{\"ph\":\"X\",\"pid\":"
                + processId
                + ",\"cat\":\""
                + key.category().name().toLowerCase(Locale.ROOT)
                + "\",\"name\":"
                + Json.quote(title)
                + ",\"args\":{\"at\":"
                + Json.quote(key.position().toString()))
            .getBytes(StandardCharsets.UTF_8);
  }
}
