package dev.gantry.tool.check;

import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.Image;
import dev.gantry.spi.tool.MapItem;
import dev.gantry.spi.tool.Maps;
import dev.gantry.spi.tool.Scope;
import dev.gantry.spi.tool.Storage;
import dev.gantry.spi.tool.Submit;
import dev.gantry.spi.tool.Target;
import dev.gantry.spi.tool.Tool;
import dev.gantry.spi.tool.ToolDevice;
import dev.gantry.tool.check.Ranges.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Finds lost results, stale data and uninitialised data, by following each storage's contents. */
final class ContentCheck implements Tool {
  private final Findings findings;
  private final NavigableMap<Place, Tracked> tracked = new ConcurrentSkipListMap<>();
  private final AtomicLong kernels = new AtomicLong();

  private final Predicate<ToolDevice> isLeftToOthers;

  /** Whether the program has attached a pointer on any device. */
  private volatile boolean anyPointers;

  /** The storage that a kernel has most lately been given without all of its data. */
  private volatile List<Storage> unsent = List.of();

  ContentCheck(Findings findings, Predicate<ToolDevice> isLeftToOthers) {
    this.findings = findings;
    this.isLeftToOthers = isLeftToOthers;
  }

  @Override
  public void submitBegin(Submit submit) {
    kernels.incrementAndGet();
  }

  @Override
  public void dataOperationBegin(DataOperation operation) {
    // Where it can, it looks before the copy, which a section that is too long makes fatal.
    if (operation.kind() == DataOperation.Kind.FROM_DEVICE && operation.device().hasHostMemory()) {
      operation
          .storage()
          .map(storage -> tracked.get(new Place(operation, storage)))
          .ifPresent(state -> state.findUnwritten(state.storage.deviceAddress(), operation));
    }
    if (operation.kind() == DataOperation.Kind.DISASSOCIATE
        || operation.kind() == DataOperation.Kind.DELETE) {
      Tracked ended =
          tracked.remove(new Place(operation.device().number(), operation.deviceAddress()));
      if (ended != null) {
        if (operation.storage().isEmpty()) {
          ended.usedByRoutine(); // The program owns the memory, and can still fetch the result.
        }
        ended.end(
            "was dropped" + findings.at(operation.position()) + " without a copy",
            kernels.get(),
            anyPointers);
      }
    }
  }

  @Override
  public void dataOperationEnd(DataOperation operation) {
    Storage storage = operation.storage().orElse(null);
    if (operation.failed()
        || isLeftToOthers.test(operation.device())
        || (storage != null && storage.kind() == Storage.Kind.PRIVATE)) {
      return;
    }
    if (storage == null) {
      noteRoutine(operation);
      return;
    }
    switch (operation.kind()) {
      case ALLOCATE ->
          tracked.put(
              new Place(operation, storage),
              new Tracked(operation.device(), storage, findings, true));
      case TO_DEVICE, FROM_DEVICE, ATTACH -> noteCopy(track(operation, storage), operation);
      default -> {}
    }
  }

  @Override
  public void mapEnd(Maps maps) {
    if (isLeftToOthers.test(maps.device())) {
      return;
    }
    List<Tracked> concerned = new ArrayList<>();
    List<Storage> inputs = new ArrayList<>();
    for (MapItem item : maps.items()) {
      // What this phase has deleted is no longer tracked.
      Tracked state =
          maps.phase() == Maps.Phase.EXIT
              ? tracked.get(new Place(maps, item.storage()))
              : track(maps, item.storage());
      if (state == null || maps.failed()) {
        continue;
      }
      concerned.add(state);
      if (maps.phase() == Maps.Phase.ENTER) {
        state.entered(item, maps, kernels.get());
        if (maps.target().kind() == Target.Kind.REGION && state.isPartlyUnsent()) {
          inputs.add(state.storage);
        }
      } else if (maps.phase() == Maps.Phase.EXIT) {
        state.left(item, maps);
      }
    }
    concerned.forEach(Tracked::settle);
    if (!inputs.isEmpty()) {
      unsent = inputs;
    }
  }

  @Override
  public void deviceUnload(Image image) {
    endWhere(image.device(), state -> state.storage.kind() == Storage.Kind.GLOBAL);
  }

  @Override
  public void deviceFinalize(ToolDevice device) {
    endWhere(device, _ -> true);
  }

  private void endWhere(ToolDevice device, Predicate<Tracked> test) {
    tracked.forEach(
        (place, state) -> {
          if (place.device() == device.number()
              && test.test(state)
              && tracked.remove(place, state)) {
            if (state.storage.kind() == Storage.Kind.ASSOCIATED) {
              state.usedByRoutine();
            }
            state.end("the program ended without a copy", kernels.get(), anyPointers);
          }
        });
  }

  private Tracked track(Scope scope, Storage storage) {
    return tracked.computeIfAbsent(
        new Place(scope, storage),
        _ -> {
          Tracked state = new Tracked(scope.device(), storage, findings, false);
          if (storage.kind() == Storage.Kind.GLOBAL && kernels.get() == 0) {
            state.startsAlike();
          }
          return state;
        });
  }

  private void noteCopy(Tracked state, DataOperation operation) {
    long offset = operation.deviceAddress() - state.storage.deviceAddress();
    if (operation.kind() == DataOperation.Kind.FROM_DEVICE) {
      Range range = new Range(offset, offset + operation.sizeBytes());
      findPoisonedResult(state, range, operation);
      if (!operation.device().hasHostMemory() || operation.storage().isEmpty()) {
        state.findUnwritten(state.storage.hostAddress(), operation);
      }
      state.returned(range);
    } else {
      if (operation.kind() == DataOperation.Kind.ATTACH) {
        anyPointers = true;
      }
      state.sent(offset, operation.sizeBytes(), operation.kind() == DataOperation.Kind.ATTACH);
    }
  }

  private void findPoisonedResult(Tracked state, Range range, DataOperation operation) {
    List<Storage> suspects = unsent;
    long hostAddress = state.storage.hostAddress();
    if (suspects.isEmpty()
        || !(Poisoned.hasResult(hostAddress, range)
            || new Poisoned(hostAddress, state.filledIn(range)).isNumber(range))) {
      return;
    }
    findings.bug(
        Bug.UNINITIALISED_DATA,
        operation.position(),
        operation.name(),
        operation.sizeBytes(),
        "came back with the NaN that stands for unwritten memory, so a kernel has read what the"
            + " device was never sent; look at "
            + suspects.stream()
                .map(
                    each ->
                        findings.item(each.name(), each.sizeBytes()) + findings.at(each.position()))
                .distinct()
                .collect(Collectors.joining(" and "))
            + ", and use map(to:) or map(tofrom:) there");
  }

  private void noteRoutine(DataOperation operation) {
    noteRoutine(operation.device(), operation.deviceAddress(), operation);
    operation.peer().ifPresent(peer -> noteRoutine(peer, operation.peerAddress(), operation));
  }

  private void noteRoutine(ToolDevice device, long address, DataOperation operation) {
    Map.Entry<Place, Tracked> below = tracked.floorEntry(new Place(device.number(), address));
    if (below == null || below.getKey().device() != device.number()) {
      return;
    }
    Tracked state = below.getValue();
    long offset = address - state.storage.deviceAddress();
    if (offset + operation.sizeBytes() <= state.storage.sizeBytes()) {
      state.usedByRoutine();
      boolean copy =
          operation.kind() == DataOperation.Kind.TO_DEVICE
              || operation.kind() == DataOperation.Kind.FROM_DEVICE;
      if (copy && operation.hostAddress() == state.storage.hostAddress() + offset) {
        noteCopy(state, operation);
        state.settle();
      }
    }
  }
}
