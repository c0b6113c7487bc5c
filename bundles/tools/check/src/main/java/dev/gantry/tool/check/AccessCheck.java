package dev.gantry.tool.check;

import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.Ending;
import dev.gantry.spi.tool.Image;
import dev.gantry.spi.tool.Maps;
import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Storage;
import dev.gantry.spi.tool.Submit;
import dev.gantry.spi.tool.Target;
import dev.gantry.spi.tool.Tool;
import dev.gantry.spi.tool.ToolDevice;
import dev.gantry.tool.check.Origins.Event;
import dev.gantry.tool.check.Ranges.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The second level: tells the library what the runtime does, so that the hooks of a program that
 * was built with {@code --check} can judge each access. It has to be told of a begin before {@link
 * Blocks} is if that deletes, and after it otherwise, so it passes the events on itself.
 */
final class AccessCheck implements Tool {
  private final Findings findings;
  private final Blocks blocks;
  private final Origins origins;

  /** The device ranges of associations, by their host addresses. */
  private final Map<Place, Block> associations = new ConcurrentHashMap<>();

  /** The host addresses that each nowait construct holds. */
  private final Map<Target, List<Long>> held = new ConcurrentHashMap<>();

  private volatile @Nullable Boolean hasHooks;

  AccessCheck(Findings findings, Blocks blocks, Origins origins) {
    this.findings = findings;
    this.blocks = blocks;
    this.origins = origins;
  }

  /** Tells whether it checks a device. That does not change once the program has used one. */
  boolean checks(ToolDevice device) {
    return Blocks.isOfWorker(device) && isOn();
  }

  boolean isOn() {
    return Boolean.TRUE.equals(hasHooks);
  }

  @Override
  public void deviceInitialize(ToolDevice device) {
    Library.WATCH_STACK.call(0); // It comes on the thread that first uses a device.
    if (hasHooks == null && Blocks.isOfWorker(device)) {
      hasHooks = Library.isTrue(Library.HAS_HOOKS.call(0));
      Library.WATCH_HOST.call(isOn() ? 1 : 0);
    }
  }

  @Override
  public void finish(Ending ending) {
    hasHooks = false;
    Library.WATCH_HOST.call(0);
  }

  @Override
  public void deviceLoad(Image image) {
    blocks.deviceLoad(image);
    for (Block block : variablesOf(image)) {
      long host = Objects.requireNonNull(block.storage).hostAddress();
      Library.DECLARED.call(block.begin, host, block.sizeBytes);
      pair(block, host, Library.Pairing.DECLARED);
    }
  }

  @Override
  public void deviceUnload(Image image) {
    variablesOf(image).forEach(block -> unpair(block, 0));
    blocks.deviceUnload(image);
  }

  @Override
  public void mapEnd(Maps maps) {
    blocks.mapEnd(maps);
  }

  @Override
  public void submitBegin(Submit submit) {
    blocks.submitBegin(submit);
    if (!checks(submit.device())) {
      return;
    }
    Set<Block> reached = blocks.reachedBy(blocks.running(submit).orElseThrow());
    associations.forEach(
        (place, block) -> {
          if (place.device() == submit.device().number()) {
            reached.add(block);
          }
        });
    for (Block block : reached) {
      Range host = block.host;
      block.lastKernel = submit.position();
      if (host != null) {
        Library.COMPARE.call(block.begin, host.begin(), block.sizeBytes);
      }
    }
  }

  @Override
  public void submitEnd(Submit submit) {
    blocks.submitEnd(submit);
  }

  @Override
  public void targetEnd(Target target) {
    if (target.isNowait() && checks(target.device())) {
      Library.LINGER.call(0);
      Optional.ofNullable(held.remove(target)).ifPresent(all -> all.forEach(Library.LET_GO::call));
    }
  }

  @Override
  public void dataOperationBegin(DataOperation operation) {
    if (concerns(operation)) {
      switch (operation.kind()) {
        case TO_DEVICE -> sending(operation);
        case FROM_DEVICE -> {
          blocks.holding(operation.deviceAddress()).ifPresent(AccessCheck::spareNeighbours);
          hold(operation, true);
        }
        case DELETE ->
            blocks.holding(operation.deviceAddress()).ifPresent(block -> delete(block, operation));
        default -> {}
      }
    }
    blocks.dataOperationBegin(operation);
  }

  @Override
  public void dataOperationEnd(DataOperation operation) {
    blocks.dataOperationEnd(operation);
    long address = operation.deviceAddress();
    if (operation.failed()) {
      return;
    }
    if (operation.peer().filter(this::checks).isPresent()
        && Library.isOnDevice(operation.peerAddress())) {
      Library.MOVED.call(operation.peerAddress(), address, operation.sizeBytes());
    }
    if (!concerns(operation)) {
      return;
    }
    switch (operation.kind()) {
      case ALLOCATE -> allocated(blocks.holding(address), operation);
      case FROM_DEVICE -> returned(operation);
      case ATTACH -> Library.ATTACHED.call(address, operation.sizeBytes());
      case FILL -> Library.WRITTEN.call(address, operation.sizeBytes());
      case ASSOCIATE -> {
        Block block = new Block(address, operation.sizeBytes(), null, operation.returnAddress());
        if (associations.putIfAbsent(hostPlaceOf(operation), block) == null) {
          pair(block, operation.hostAddress(), Library.Pairing.ASSOCIATED);
        }
      }
      case DISASSOCIATE ->
          Optional.ofNullable(associations.remove(hostPlaceOf(operation)))
              .ifPresent(block -> unpair(block, 0));
      default -> {}
    }
  }

  private boolean concerns(DataOperation operation) {
    return checks(operation.device()) && Library.isOnDevice(operation.deviceAddress());
  }

  private List<Block> variablesOf(Image image) {
    return checks(image.device())
        ? image.variables().stream()
            .flatMap(each -> blocks.holding(each.deviceAddress()).stream())
            .toList()
        : List.of();
  }

  private void allocated(Optional<Block> made, DataOperation operation) {
    Library.ALLOCATED.call(operation.deviceAddress(), operation.sizeBytes());
    Block block = made.orElse(null);
    if (block != null && block.is(Storage.Kind.MAPPED)) {
      long bytesLeft = Library.BYTES_LEFT.call(operation.hostAddress());
      if (bytesLeft >= 0 && bytesLeft < block.sizeBytes) {
        block.excessBytes = block.sizeBytes - bytesLeft;
        findings.bug(
            Bug.OVERSIZED_SECTION,
            operation.position(),
            block.name(),
            block.sizeBytes,
            "has "
                + block.sizeBytes
                + " bytes, but its object on the host ends after "
                + bytesLeft
                + "; shorten the section in this clause, whose second number is a count of elements");
      }
      pair(block, operation.hostAddress(), Library.Pairing.MAPPED);
    }
  }

  /** Makes the copy back of an oversized section leave what follows its object as it is. */
  private static void spareNeighbours(Block block) {
    long excessBytes = block.excessBytes;
    if (excessBytes > 0 && block.storage != null) {
      long offset = block.sizeBytes - excessBytes;
      Memory.tryCopy(block.begin + offset, block.storage.hostAddress() + offset, excessBytes);
    }
  }

  private void delete(Block block, DataOperation operation) {
    unpair(block, originOf(Event.DROPPED, block, operation.position()));
    Library.FREED.call(block.begin, block.sizeBytes);
  }

  private void sending(DataOperation operation) {
    long host = operation.hostAddress();
    Block paired = pairedBy(operation);
    hold(operation, false);
    if (paired == null) {
      if (operation.target().isEmpty()
          || operation.storage().filter(AccessCheck::isPrivate).isPresent()) {
        Library.HOST_ACCESS.call(0, host, operation.sizeBytes(), operation.returnAddress(), 0, 0);
      }
      Library.WRITTEN.call(operation.deviceAddress(), operation.sizeBytes());
    } else if (Library.isTrue(
        Library.SENDING.call(operation.deviceAddress(), host, operation.sizeBytes()))) {
      paired.spoiledBy = originOf(Event.OVERWRITTEN, paired, operation.position());
    }
  }

  private void returned(DataOperation operation) {
    long device = operation.deviceAddress();
    long host = operation.hostAddress();
    Block paired = pairedBy(operation);
    if (paired != null) {
      if (Library.isTrue(Library.RETURNED.call(device, host, operation.sizeBytes()))) {
        paired.spoiledBy = originOf(Event.RETURNED, paired, operation.position());
      }
    } else if (operation.target().isEmpty()) {
      Library.HOST_ACCESS.call(1, host, operation.sizeBytes(), operation.returnAddress(), 0, 0);
      blocks
          .holding(device)
          .map(block -> originOf(Event.RETURNED, block, operation.position()))
          .ifPresent(
              origin -> Library.FETCHED.call(device, host, operation.sizeBytes(), origin, 0, 0));
    }
  }

  /** A copy back forbids reads too, if it changes anything. */
  private void hold(DataOperation copy, boolean toHost) {
    Target target = copy.target().filter(Target::isNowait).orElse(null);
    Block block = target == null ? null : pairedBy(copy);
    if (target == null || block == null) {
      return;
    }
    long host = copy.hostAddress();
    long sizeBytes = copy.sizeBytes();
    List<Long> addresses = held.computeIfAbsent(target, _ -> new ArrayList<>());
    boolean changes =
        toHost
            && NativeMemory.segment(host, sizeBytes)
                    .mismatch(NativeMemory.segment(copy.deviceAddress(), sizeBytes))
                >= 0;
    if (changes && addresses.remove((Long) host)) {
      Library.LET_GO.call(host);
    }
    int origin = originOf(Event.HELD, block, target.position());
    if (Library.isTrue(Library.HOLD.call(host, sizeBytes, origin, changes ? 1 : 0, 0, 0))) {
      addresses.add(host);
    }
  }

  /** Returns the block that a copy keeps in step with its own range on the host. */
  private @Nullable Block pairedBy(DataOperation copy) {
    return Stream.concat(
            blocks.holding(copy.deviceAddress()).stream(), associations.values().stream())
        .filter(
            block -> {
              Range host = block.host;
              return host != null
                  && block.holds(copy.deviceAddress())
                  && copy.hostAddress() - host.begin() == copy.deviceAddress() - block.begin
                  && copy.hostAddress() + copy.sizeBytes() <= host.end();
            })
        .findFirst()
        .orElse(null);
  }

  private void pair(Block block, long host, Library.Pairing pairing) {
    int origin = originOf(Event.MAPPED, block, block.position());
    long lost = Library.PAIR.call(block.begin, host, block.sizeBytes, origin, pairing.code, 0);
    if (lost >= 0) {
      block.host = new Range(host, host + block.sizeBytes);
      block.spoiledBy = (int) lost;
    }
  }

  private void unpair(Block block, int ifDropped) {
    Range host = block.host;
    if (host != null) {
      block.host = null;
      int ifOlder = block.spoiledBy == 0 ? ifDropped : block.spoiledBy;
      Library.UNPAIR.call(block.begin, host.begin(), block.sizeBytes, ifDropped, ifOlder, 0);
    }
  }

  private int originOf(Event event, Block block, SourcePosition position) {
    return origins.numberOf(
        new Origins.Origin(
            event,
            block.name(),
            findings.item(block.name(), block.sizeBytes),
            block.position(),
            position));
  }

  private static boolean isPrivate(Storage storage) {
    return storage.kind() == Storage.Kind.PRIVATE;
  }

  private static Place hostPlaceOf(DataOperation operation) {
    return new Place(operation.device().number(), operation.hostAddress());
  }
}
