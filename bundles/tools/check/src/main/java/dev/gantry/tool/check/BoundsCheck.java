package dev.gantry.tool.check;

import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.Ending;
import dev.gantry.spi.tool.MapItem;
import dev.gantry.spi.tool.Maps;
import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Storage;
import dev.gantry.spi.tool.Submit;
import dev.gantry.spi.tool.Tool;
import dev.gantry.spi.tool.ToolDevice;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Finds kernels that reach outside their mapped sections, where storage has margins. */
final class BoundsCheck implements Tool {
  private static final long MARGIN_BYTES = 8 << 20;

  private final Findings findings;
  private final Map<Place, Fence> fences = new ConcurrentHashMap<>();

  private final Predicate<ToolDevice> isLeftToOthers;

  BoundsCheck(Findings findings, Predicate<ToolDevice> isLeftToOthers) {
    this.findings = findings;
    this.isLeftToOthers = isLeftToOthers;
  }

  @Override
  public long marginBytes() {
    return MARGIN_BYTES;
  }

  @Override
  public void dataOperationEnd(DataOperation operation) {
    Storage storage = operation.storage().orElse(null);
    if (operation.kind() == DataOperation.Kind.ALLOCATE
        && storage != null
        && storage.bytesAfter() > 0
        && !isLeftToOthers.test(operation.device())) {
      fences.put(new Place(operation, storage), new Fence(storage));
    }
  }

  @Override
  public void mapEnd(Maps maps) {
    if (maps.phase() == Maps.Phase.ENTER) {
      maps.target().setData(maps);
    }
  }

  @Override
  public void submitEnd(Submit submit) {
    if (submit.target().isPresent() && submit.target().get().data() instanceof Maps maps) {
      Set<Fence> used = new LinkedHashSet<>();
      for (MapItem item : maps.items()) {
        Optional.ofNullable(fences.get(new Place(maps, item.storage()))).ifPresent(used::add);
      }
      used.forEach(fence -> inspect(fence, false, "the kernel", submit.position()));
    }
  }

  /** This finds what went far, or through a pointer that no clause names. */
  @Override
  public void dataOperationBegin(DataOperation operation) {
    if (operation.kind() == DataOperation.Kind.DELETE && operation.storage().isPresent()) {
      Fence fence = fences.remove(new Place(operation, operation.storage().get()));
      if (fence != null) {
        inspect(fence, true, "a kernel", fence.storage.position());
      }
    }
  }

  @Override
  public void finish(Ending ending) {
    fences.values().forEach(fence -> inspect(fence, true, "a kernel", fence.storage.position()));
  }

  private void inspect(Fence fence, boolean thorough, String culprit, SourcePosition position) {
    Fence.Breach breach = fence.inspect(thorough);
    if (breach != null) {
      Storage storage = fence.storage;
      findings.bug(
          Bug.OUT_OF_BOUNDS,
          position,
          storage.name(),
          storage.sizeBytes(),
          "has "
              + storage.sizeBytes()
              + " bytes on the device, and "
              + culprit
              + (breach == Fence.Breach.AFTER
                  ? " reached past their end"
                  : " reached before their start")
              + "; enlarge the section in its map clause"
              + findings.at(storage.position())
              + ", or correct the index");
    }
  }
}
