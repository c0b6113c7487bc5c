package dev.gantry.tck;

import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.MapItem;
import dev.gantry.spi.tool.Maps;
import dev.gantry.spi.tool.Scope;
import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Storage;
import dev.gantry.spi.tool.Submit;
import dev.gantry.spi.tool.Target;
import dev.gantry.spi.tool.Tool;
import dev.gantry.spi.tool.ToolDevice;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The four kinds of scope, as a {@link SimulatedThread} shows them. */
abstract class SimulatedScope implements Scope {
  /** Who works where. */
  record Place(AttachedTool tool, ToolDevice device, int queue, SourcePosition position) {}

  final AttachedTool tool;
  private final Place place;
  private final long id;
  private long startNanos;
  private long endNanos;
  private boolean failed;
  private @Nullable Object data;

  SimulatedScope(Place place) {
    this.place = place;
    tool = place.tool();
    id = tool.newId();
  }

  abstract void tellBegin();

  abstract void tellEnd();

  final void settle(long start, long end, boolean hasFailed) {
    startNanos = start;
    endNanos = end;
    failed = hasFailed;
  }

  @Override
  public final long id() {
    return id;
  }

  @Override
  public final ToolDevice device() {
    return place.device();
  }

  @Override
  public final int queue() {
    return place.queue();
  }

  @Override
  public final SourcePosition position() {
    return place.position();
  }

  @Override
  public final long returnAddress() {
    return 0;
  }

  @Override
  public final long startNanos() {
    return startNanos;
  }

  @Override
  public final long endNanos() {
    return endNanos;
  }

  @Override
  public final boolean failed() {
    return failed;
  }

  @Override
  public final @Nullable Object data() {
    tool.requireCallback();
    return data;
  }

  @Override
  public final void setData(@Nullable Object newData) {
    tool.requireCallback();
    data = newData;
  }

  /** A construct. */
  static final class OfTarget extends SimulatedScope implements Target {
    private final Target.Kind kind;

    OfTarget(Place place, Target.Kind kind) {
      super(place);
      this.kind = kind;
    }

    @Override
    void tellBegin() {
      tool.tell("targetBegin", Tool::targetBegin, this);
    }

    @Override
    void tellEnd() {
      if (kind == Target.Kind.REGION && tool.isAttached()) {
        tool.regions.incrementAndGet();
      }
      tool.tell("targetEnd", Tool::targetEnd, this);
    }

    @Override
    public Target.Kind kind() {
      return kind;
    }

    @Override
    public boolean isNowait() {
      return queue() % 2 == 0;
    }
  }

  /** A construct's clauses. */
  static final class OfMaps extends SimulatedScope implements Maps {
    private final Target target;
    private final Phase phase;
    private final List<MapItem> items;

    OfMaps(Place place, Target target, Phase phase, List<? extends MapItem> items) {
      super(place);
      this.target = target;
      this.phase = phase;
      this.items = List.copyOf(items);
    }

    @Override
    void tellBegin() {
      tool.tell("mapBegin", Tool::mapBegin, this);
    }

    @Override
    void tellEnd() {
      tool.tell("mapEnd", Tool::mapEnd, this);
    }

    @Override
    public Target target() {
      return target;
    }

    @Override
    public Phase phase() {
      return phase;
    }

    @Override
    public List<MapItem> items() {
      return items;
    }
  }

  /** A kernel's run. */
  static final class OfSubmit extends SimulatedScope implements Submit {
    private final @Nullable Target target;
    private final String kernelName;

    OfSubmit(Place place, @Nullable Target target, String kernelName) {
      super(place);
      this.target = target;
      this.kernelName = kernelName;
    }

    @Override
    void tellBegin() {
      tool.tell("submitBegin", Tool::submitBegin, this);
    }

    @Override
    void tellEnd() {
      tool.tell("submitEnd", Tool::submitEnd, this);
    }

    @Override
    public Optional<Target> target() {
      return Optional.ofNullable(target);
    }

    @Override
    public String kernelName() {
      return kernelName;
    }

    @Override
    public int requestedTeams() {
      return target == null ? 8 : 0;
    }

    @Override
    public int grantedTeams() {
      return target != null && device().hasHostMemory() ? 0 : 8;
    }
  }

  /** An operation on memory. Its maker sets what it has beyond a routine's least. */
  static final class OfData extends SimulatedScope implements DataOperation {
    @Nullable Target target;
    @Nullable Storage storage;
    @Nullable ToolDevice peer;
    long peerAddress;
    long deviceAddress;
    private final DataOperation.Kind kind;
    private final long hostAddress;
    private final long sizeBytes;

    OfData(
        Place place,
        DataOperation.Kind kind,
        long hostAddress,
        long deviceAddress,
        long sizeBytes) {
      super(place);
      this.kind = kind;
      this.hostAddress = hostAddress;
      this.deviceAddress = deviceAddress;
      this.sizeBytes = sizeBytes;
    }

    @Override
    void tellBegin() {
      tool.tell("dataOperationBegin", Tool::dataOperationBegin, this);
    }

    @Override
    void tellEnd() {
      tool.tell("dataOperationEnd", Tool::dataOperationEnd, this);
    }

    @Override
    public DataOperation.Kind kind() {
      return kind;
    }

    @Override
    public Optional<Target> target() {
      return Optional.ofNullable(target);
    }

    @Override
    public Optional<Storage> storage() {
      return Optional.ofNullable(storage);
    }

    @Override
    public String name() {
      return storage == null ? "" : storage.name();
    }

    @Override
    public long hostAddress() {
      return hostAddress;
    }

    @Override
    public long deviceAddress() {
      return deviceAddress;
    }

    @Override
    public long sizeBytes() {
      return sizeBytes;
    }

    @Override
    public Optional<ToolDevice> peer() {
      return Optional.ofNullable(peer);
    }

    @Override
    public long peerAddress() {
      return peerAddress;
    }

    @Override
    public long durationNanos() {
      return endNanos() - startNanos();
    }
  }
}
