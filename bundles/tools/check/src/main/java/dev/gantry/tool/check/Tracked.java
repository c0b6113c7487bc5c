package dev.gantry.tool.check;

import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.MapItem;
import dev.gantry.spi.tool.Maps;
import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Storage;
import dev.gantry.spi.tool.Target;
import dev.gantry.spi.tool.ToolDevice;
import dev.gantry.tool.check.Ranges.Range;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows one storage's contents, and reports the three bugs that show in them. */
final class Tracked {
  /** A clause that copied nothing, which is a bug unless something makes up for it. */
  private record Skipped(Range range, String name, SourcePosition position) {}

  /** A {@code tofrom} item's contents before its construct. */
  private record Before(Range range, long checksum) {}

  private static final int MAX_SKIPPED = 64;

  final Storage storage;

  private final Findings findings;
  private final Shadow shadow;

  /** Where the device has been sent something. Null if the rest was not poisoned. */
  private @Nullable Ranges sent;

  private final Set<Skipped> unsent = new LinkedHashSet<>();
  private final Set<Skipped> unreturned = new LinkedHashSet<>();
  private final List<Range> copied = new ArrayList<>();
  private @Nullable Before before;
  private boolean isNew;
  private long kernelsAtFirstUnsent;

  Tracked(ToolDevice device, Storage storage, Findings findings, boolean isNew) {
    this.storage = storage;
    this.findings = findings;
    this.isNew = isNew;
    shadow = new Shadow(device, storage);
    sent = isNew ? new Ranges() : null;
  }

  /** For a {@code declare target} variable that no kernel can have changed. */
  synchronized void startsAlike() {
    shadow.takeFromDevice(whole());
  }

  synchronized void sent(long offset, long sizeBytes, boolean pointer) {
    Range range = new Range(offset, offset + sizeBytes);
    if (sent != null) {
      sent.add(range);
    }
    if (pointer) {
      shadow.attach(range);
      shadow.tryTake(range);
      unsent.removeIf(
          skipped -> skipped.range().overlaps(range) && !shadow.hostHasNews(skipped.range()));
    } else {
      met(range);
    }
  }

  /** Looks at what a copy to the host carries, in the storage's bytes at an address. */
  synchronized void findUnwritten(long address, DataOperation operation) {
    long offset = operation.deviceAddress() - storage.deviceAddress();
    long sizeBytes = operation.sizeBytes();
    Range range = new Range(offset, offset + sizeBytes);
    // A scalar that a clause names and nothing uses is too common to report.
    if (sent != null && storage.sizeBytes() > Long.BYTES) {
      String name = operation.name().isEmpty() ? storage.name() : operation.name();
      List<Range> gaps = sent.gapsIn(range);
      Poisoned found = new Poisoned(address, gaps);
      if (found.isData(range, name)) {
        // A kernel that fills a structure need not set its pointer components.
        gaps = gaps.stream().flatMap(gap -> shadow.outsideDescriptors(gap).stream()).toList();
        found = new Poisoned(address, gaps);
      }
      // A buffer that an update or a routine fetches is often filled only in part.
      boolean endsMapping =
          operation.target().filter(target -> target.kind() != Target.Kind.UPDATE).isPresent();
      if (found.isData(range, name) && (endsMapping || found.sizeBytes() == sizeBytes)) {
        findings.bug(
            Bug.UNINITIALISED_DATA,
            operation.position(),
            name,
            sizeBytes,
            "was overwritten on the host with "
                + findings.bytes(found.sizeBytes())
                + " that nothing had written on the device, the first at byte "
                + (found.firstOffset() - offset)
                + "; use map(tofrom:) where it is first mapped"
                + findings.at(storage.position())
                + ", or copy back only what the kernel writes");
      }
    }
  }

  synchronized void returned(Range range) {
    met(range);
    unreturned.removeIf(skipped -> skipped.range().overlaps(range));
  }

  /** Returns the parts of a range that hold what the host has sent, or were not poisoned. */
  synchronized List<Range> filledIn(Range range) {
    Ranges gaps = new Ranges();
    if (sent != null) {
      sent.gapsIn(range).forEach(gaps::add);
    }
    return gaps.gapsIn(range);
  }

  synchronized boolean isPartlyUnsent() {
    return sent != null && !sent.gapsIn(whole()).isEmpty();
  }

  /** A routine has written or read it, in a way that the host's side says nothing about. */
  synchronized void usedByRoutine() {
    unsent.clear();
    unreturned.clear();
  }

  /** Takes an item of a construct whose copies have run. */
  synchronized void entered(MapItem item, Maps maps, long kernels) {
    if (isNew) {
      return;
    }
    Range range = rangeOf(item);
    boolean explicit = !item.has(MapItem.Flag.IMPLICIT) && item.sizeBytes() > 0;
    boolean isKernel = maps.target().kind() == Target.Kind.REGION;
    if (isKernel && !(explicit && item.has(MapItem.Flag.FROM))) {
      // The kernel may read the result here, which was then never meant for the host.
      unreturned.removeIf(skipped -> item.sizeBytes() == 0 || skipped.range().overlaps(range));
    }
    if (explicit
        && item.has(MapItem.Flag.TO)
        && item.has(MapItem.Flag.FROM)
        && !item.has(MapItem.Flag.ALWAYS)) {
      before = new Before(range, checksum(range));
    }
    if (explicit && item.has(MapItem.Flag.TO) && !wasCopied(range) && shadow.hostHasNews(range)) {
      kernelsAtFirstUnsent = unsent.isEmpty() ? kernels : kernelsAtFirstUnsent;
      remember(unsent, new Skipped(range, item.name(), maps.position()));
    }
    if (isKernel) {
      reportUnsent();
    }
  }

  synchronized void left(MapItem item, Maps maps) {
    Range range = rangeOf(item);
    if (item.has(MapItem.Flag.FROM)
        && !item.has(MapItem.Flag.IMPLICIT)
        && item.sizeBytes() > 0
        && !wasCopied(range)) {
      Before earlier = before;
      if (!item.has(MapItem.Flag.TO)
          || earlier == null
          || !earlier.range().equals(range)
          || earlier.checksum() != checksum(range)) {
        remember(unreturned, new Skipped(range, item.name(), maps.position()));
      } else if (maps.target().kind() == Target.Kind.REGION) {
        unreturned.removeIf(skipped -> skipped.range().overlaps(range));
      }
    }
  }

  /** Ends a construct's phase. What a new storage was not sent is poisoned now. */
  synchronized void settle() {
    copied.clear();
    if (isNew && sent != null) {
      for (Range gap : sent.gapsIn(whole())) {
        shadow.tryTake(gap);
        Memory.poison(
            shadow.device, storage.deviceAddress() + gap.begin(), gap.begin(), gap.sizeBytes());
      }
    }
    isNew = false;
  }

  /** Takes how it ends, in words, and how many kernels there have been. */
  synchronized void end(String how, long kernels, boolean anyPointers) {
    if (kernels > kernelsAtFirstUnsent && (anyPointers || storage.kind() != Storage.Kind.MAPPED)) {
      reportUnsent(); // A kernel may have reached it with no clause.
    }
    for (Skipped skipped : unreturned) {
      if (shadow.deviceHasNews(skipped.range())) {
        findings.bug(
            Bug.LOST_RESULT,
            skipped.position(),
            skipped.name(),
            skipped.range().sizeBytes(),
            "was written under map(from:), but never reached the host: "
                + holder()
                + " held it, and "
                + how
                + "; use map(always, from:) here, or map(from:) where that mapping ends");
      }
    }
    shadow.close();
  }

  private void reportUnsent() {
    for (Skipped skipped : unsent) {
      findings.bug(
          Bug.STALE_DATA,
          skipped.position(),
          skipped.name(),
          skipped.range().sizeBytes(),
          "was changed on the host, but map(to:) did not send it, as "
              + holder()
              + " holds it; use map(always, to:) here, or 'target update to' before");
    }
    unsent.clear();
  }

  private String holder() {
    return switch (storage.kind()) {
      case GLOBAL -> "'declare target'";
      case ASSOCIATED -> "an association";
      default ->
          "an outer mapping"
              + (storage.position().isKnown() ? " made" + findings.at(storage.position()) : "");
    };
  }

  private void met(Range range) {
    shadow.take(range);
    copied.add(range);
    unsent.removeIf(skipped -> skipped.range().overlaps(range));
  }

  private boolean wasCopied(Range range) {
    return copied.contains(range) || copied.stream().anyMatch(range::overlaps);
  }

  private long checksum(Range range) {
    return Memory.checksum(
        shadow.device, storage.deviceAddress() + range.begin(), range.sizeBytes());
  }

  private Range rangeOf(MapItem item) {
    long offset = item.hostAddress() - storage.hostAddress();
    return new Range(offset, offset + item.sizeBytes());
  }

  private Range whole() {
    return new Range(0, storage.sizeBytes());
  }

  private static void remember(Set<Skipped> set, Skipped skipped) {
    if (set.size() < MAX_SKIPPED) {
      set.add(skipped);
    }
  }
}
