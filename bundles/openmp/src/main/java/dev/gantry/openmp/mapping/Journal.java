package dev.gantry.openmp.mapping;

import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.events.Audience;
import dev.gantry.core.events.DataSpan;
import dev.gantry.core.events.MapsSpan;
import dev.gantry.core.events.TargetSpan;
import dev.gantry.core.program.Command;
import dev.gantry.core.transfer.Transfers;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.MapItem;
import dev.gantry.spi.tool.Maps;
import dev.gantry.spi.tool.Storage;
import dev.gantry.spi.tool.Submit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * What a construct that tools are watching has planned. It is written under the data environment's
 * lock and played outside it, one step at a time, so that tools hold up no other thread.
 */
public final class Journal {
  private final TargetSpan target;
  private final SourceNames names;
  private final long marginBytes;
  private final List<MapItem> items = new ArrayList<>();
  private final List<Consumer<OpenDevice>> steps = new ArrayList<>();
  private final List<Consumer<OpenDevice>> copiesBack = new ArrayList<>();
  private final List<Consumer<OpenDevice>> deletions = new ArrayList<>();

  public Journal(TargetSpan target, SourceNames names, long marginBytes) {
    this.target = target;
    this.names = names;
    this.marginBytes = marginBytes;
  }

  public TargetSpan target() {
    return target;
  }

  /** Tells of private storage, which has just been allocated. */
  public Storage addPrivate(
      long name, long hostAddress, long deviceAddress, long sizeBytes, long nanos) {
    Storage storage =
        new StorageView(
            Storage.Kind.PRIVATE,
            names.variable(name),
            target.position(),
            hostAddress,
            deviceAddress,
            sizeBytes,
            0,
            0);
    allocate(storage, nanos);
    return storage;
  }

  /** Runs the copies that fill private storage. */
  public void fillPrivate(Storage storage, Transfers transfers, OpenDevice device) {
    if (transfers.count() > 0) {
      whole(DataOperation.Kind.TO_DEVICE, storage, storage.deviceAddress())
          .around(device, transfers.part(0));
      transfers.clear();
    }
  }

  public void delete(Storage storage, Runnable release) {
    whole(DataOperation.Kind.DELETE, storage, storage.deviceAddress()).around(release);
  }

  /** flang names an allocatable's descriptor, but not the data that is a member of it. */
  void nameMembers(MapList entries) {
    for (int position = 0; position < entries.ownCount(); position++) {
      MapList.Entry entry = entries.get(position);
      int parent = MapType.parent(entry.type);
      if (parent >= 0 && parent < position && names.variable(entry.name).isEmpty()) {
        entry.name = entries.get(parent).name;
      }
    }
  }

  /** Returns how many unused bytes should follow storage that has no margins. */
  public long slackBytes() {
    return marginBytes > 0 ? Audience.SLACK_BYTES : 0;
  }

  /** Lists a kernel's arguments, given the address of their words. */
  public List<Submit.Argument> arguments(MapList entries, long words) {
    List<Submit.Argument> arguments = new ArrayList<>();
    for (int position = 0; position < entries.ownCount(); position++) {
      MapList.Entry entry = entries.get(position);
      if (entry.has(MapType.KERNEL_PARAMETER)) {
        long value = NativeMemory.getLong(words + (long) arguments.size() * Long.BYTES);
        arguments.add(new Submit.Argument(names.variable(entry.name), value));
      }
    }
    return arguments;
  }

  long marginBytes() {
    return marginBytes;
  }

  void noteItem(MapList.Entry entry, Mapping mapping, long begin, long end) {
    long first = Math.clamp(begin, mapping.hostBegin, mapping.hostEnd);
    long last = Math.clamp(end, first, mapping.hostEnd);
    items.add(
        new ItemView(
            names.variable(entry.name), first, last - first, entry.type, storageOf(mapping)));
  }

  /** Notes copies as one operation: a range that holds attached pointers goes in pieces. */
  void noteCopy(
      DataOperation.Kind kind, long name, Mapping mapping, long begin, long end, Command copies) {
    Storage storage = storageOf(mapping);
    String text = name == 0 ? storage.name() : names.variable(name);
    (kind == DataOperation.Kind.FROM_DEVICE ? copiesBack : steps)
        .add(
            device ->
                new DataSpan(
                        target.origin(),
                        kind,
                        begin,
                        storage.deviceAddress() + begin - storage.hostAddress(),
                        end - begin)
                    .of(target, storage, text)
                    .around(device, copies));
  }

  /** Notes a mapping that the construct has made or left without a reference. */
  void noteChange(Mapping mapping) {
    Storage storage = storageOf(mapping);
    if (mapping.isUnreferenced()) {
      deletions.add(device -> delete(storage, () -> mapping.releaseBlock(device)));
    }
  }

  /** Unmapping goes backwards through the clauses, as on LLVM. */
  void play(Maps.Phase phase, OpenDevice device) {
    try {
      if (phase == Maps.Phase.EXIT) {
        steps.addAll(copiesBack.reversed());
      } else {
        steps.addAll(copiesBack);
      }
      steps.addAll(deletions.reversed());
      Runnable all = () -> steps.forEach(step -> step.accept(device));
      if (items.isEmpty()) {
        all.run();
      } else {
        new MapsSpan(target, phase, items).around(all);
      }
    } finally {
      items.clear();
      steps.clear();
      copiesBack.clear();
      deletions.clear();
    }
  }

  /** The allocation of a new mapping comes before the first thing that concerns it. */
  private Storage storageOf(Mapping mapping) {
    Storage known = mapping.view;
    if (known != null) {
      return known;
    }
    Storage storage = StorageView.of(mapping, names);
    mapping.view = storage;
    if (mapping.is(Mapping.NEW)) {
      steps.add(_ -> allocate(storage, mapping.allocationNanos));
    }
    return storage;
  }

  private void allocate(Storage storage, long nanos) {
    DataSpan span = whole(DataOperation.Kind.ALLOCATE, storage, 0);
    span.around(() -> span.allocated(storage.deviceAddress(), nanos));
  }

  private DataSpan whole(DataOperation.Kind kind, Storage storage, long deviceAddress) {
    return new DataSpan(
            target.origin(), kind, storage.hostAddress(), deviceAddress, storage.sizeBytes())
        .of(target, storage, storage.name());
  }
}
