package dev.gantry.tool.check;

import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.Ending;
import dev.gantry.spi.tool.MapItem;
import dev.gantry.spi.tool.Maps;
import dev.gantry.spi.tool.Storage;
import dev.gantry.spi.tool.Tool;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Finds transfers and allocations that a program could do without. */
final class WasteCheck implements Tool {
  private static final int MAX_REMEMBERED = 1 << 16;

  /** What moves: a host range for a clause, and a device range for a routine. */
  private record Subject(int device, long hostAddress, long deviceAddress, long sizeBytes) {
    Subject(DataOperation operation) {
      this(
          operation.device().number(),
          operation.hostAddress(),
          operation.storage().isPresent() ? 0 : operation.deviceAddress(),
          operation.sizeBytes());
    }
  }

  private record Transfer(boolean toDevice, long checksum) {}

  private record Allocation(int device, long hostAddress, long sizeBytes) {}

  /** A live mapping. */
  private static final class Use {
    final Storage storage;
    final long madeBy;
    volatile long lastNanos;

    Use(Storage storage, DataOperation allocation) {
      this.storage = storage;
      madeBy = allocation.target().orElseThrow().id();
      lastNanos = allocation.endNanos();
    }
  }

  private final Findings findings;
  private final Map<Subject, Transfer> transfers = recent();
  private final Map<Allocation, Boolean> freed = recent();
  private final Map<Place, Use> mapped = new ConcurrentHashMap<>();

  WasteCheck(Findings findings) {
    this.findings = findings;
  }

  /** Sending the same bytes again is no waste where it undoes what a kernel wrote. */
  @Override
  public void dataOperationBegin(DataOperation operation) {
    if (operation.kind() != DataOperation.Kind.TO_DEVICE
        || isPrivate(operation)
        || isIntoNewStorage(operation)) {
      return;
    }
    Subject subject = new Subject(operation);
    Transfer last = transfers.get(subject);
    if (last != null
        && last.checksum()
            != Memory.checksum(
                operation.device(), operation.deviceAddress(), operation.sizeBytes())) {
      transfers.remove(subject);
    }
  }

  @Override
  public void dataOperationEnd(DataOperation operation) {
    if (operation.failed() || isPrivate(operation)) {
      return;
    }
    switch (operation.kind()) {
      case TO_DEVICE, FROM_DEVICE -> transferred(operation);
      case ALLOCATE -> {
        operation
            .storage()
            .ifPresent(
                storage -> mapped.put(new Place(operation, storage), new Use(storage, operation)));
        if (freed.remove(allocationOf(operation)) != null) {
          report(Findings.Waste.REALLOCATED, operation);
        }
      }
      case DELETE -> {
        operation.storage().ifPresent(storage -> mapped.remove(new Place(operation, storage)));
        freed.put(allocationOf(operation), true);
      }
      default -> {}
    }
  }

  @Override
  public void mapEnd(Maps maps) {
    for (MapItem item : maps.items()) {
      Use use = mapped.get(new Place(maps, item.storage()));
      if (use != null) {
        use.lastNanos = maps.endNanos();
      }
    }
  }

  @Override
  public void finish(Ending ending) {
    for (Use use : ending.isProgramEnd() ? mapped.values() : List.<Use>of()) {
      if (FortranDescriptors.isOne(
          use.storage, use.storage.hostAddress(), use.storage.sizeBytes())) {
        continue;
      }
      findings.waste(
          Findings.Waste.LEFT_MAPPED,
          use.storage.position(),
          use.storage.name(),
          use.storage.sizeBytes(),
          System.nanoTime() - use.lastNanos);
    }
  }

  private void transferred(DataOperation operation) {
    boolean toDevice = operation.kind() == DataOperation.Kind.TO_DEVICE;
    long checksum = Memory.checksumOfHost(operation.hostAddress(), operation.sizeBytes());
    Transfer last = transfers.put(new Subject(operation), new Transfer(toDevice, checksum));
    if (last == null || last.checksum() != checksum) {
      return;
    }
    if (toDevice) {
      report(
          last.toDevice() ? Findings.Waste.DUPLICATE_TO : Findings.Waste.WENT_BACK_UNCHANGED,
          operation);
    } else {
      report(
          last.toDevice() ? Findings.Waste.CAME_BACK_UNCHANGED : Findings.Waste.DUPLICATE_FROM,
          operation);
    }
  }

  private boolean isIntoNewStorage(DataOperation operation) {
    Use use =
        operation.storage().map(storage -> mapped.get(new Place(operation, storage))).orElse(null);
    return use != null && use.madeBy == operation.target().orElseThrow().id();
  }

  private void report(Findings.Waste kind, DataOperation operation) {
    Storage storage = operation.storage().orElse(null);
    if (storage != null
        && FortranDescriptors.isOne(storage, operation.hostAddress(), operation.sizeBytes())) {
      return;
    }
    findings.waste(
        kind,
        operation.position(),
        operation.name(),
        operation.sizeBytes(),
        operation.durationNanos());
  }

  private static boolean isPrivate(DataOperation operation) {
    return operation.storage().isPresent()
        && operation.storage().get().kind() == Storage.Kind.PRIVATE;
  }

  private static Allocation allocationOf(DataOperation operation) {
    return new Allocation(
        operation.device().number(), operation.hostAddress(), operation.sizeBytes());
  }

  private static <K, V> Map<K, V> recent() {
    return Collections.synchronizedMap(
        new LinkedHashMap<>() {
          private static final long serialVersionUID = 1;

          @Override
          protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
            return size() > MAX_REMEMBERED;
          }
        });
  }
}
