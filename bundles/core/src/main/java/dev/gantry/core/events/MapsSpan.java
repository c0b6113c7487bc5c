package dev.gantry.core.events;

import dev.gantry.spi.tool.MapItem;
import dev.gantry.spi.tool.Maps;
import dev.gantry.spi.tool.Target;
import dev.gantry.spi.tool.Tool;
import java.util.List;

/** One phase of a construct's clauses. */
public final class MapsSpan extends Span implements Maps {
  private final Target target;
  private final Phase phase;
  private final List<MapItem> items;

  public MapsSpan(TargetSpan target, Phase phase, List<MapItem> items) {
    super(target.origin);
    this.target = target;
    this.phase = phase;
    this.items = List.copyOf(items);
  }

  @Override
  public void begin() {
    tell(Tool::mapBegin, this);
  }

  @Override
  public void end() {
    tell(Tool::mapEnd, this);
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
