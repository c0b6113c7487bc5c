package dev.gantry.core.events;

import dev.gantry.spi.tool.Target;
import dev.gantry.spi.tool.Tool;

/** A construct. */
public final class TargetSpan extends Span implements Target {
  private final Kind kind;
  private final boolean nowait;

  public TargetSpan(Origin origin, Kind kind, boolean nowait) {
    super(origin);
    this.kind = kind;
    this.nowait = nowait;
  }

  public Origin origin() {
    return origin;
  }

  @Override
  public void begin() {
    start();
    tell(Tool::targetBegin, this);
  }

  @Override
  public void end() {
    stop();
    tell(Tool::targetEnd, this);
  }

  @Override
  public Kind kind() {
    return kind;
  }

  @Override
  public boolean isNowait() {
    return nowait;
  }
}
