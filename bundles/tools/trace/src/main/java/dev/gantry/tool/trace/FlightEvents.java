package dev.gantry.tool.trace;

import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.Ending;
import dev.gantry.spi.tool.Scope;
import dev.gantry.spi.tool.Submit;
import dev.gantry.spi.tool.Target;
import dev.gantry.spi.tool.Tool;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** Makes each construct, kernel and data operation an event of Java Flight Recorder. */
final class FlightEvents implements Tool {
  @Category("Gantry")
  @StackTrace(false)
  abstract static class ScopeEvent extends Event {
    int device;
    int queue;
    String position = "";
    boolean failed;

    @Label("Time on the device")
    @Timespan
    long deviceTime;
  }

  @Name("dev.gantry.Target")
  @Label("Target construct")
  static final class TargetEvent extends ScopeEvent {
    String construct = "";
  }

  @Name("dev.gantry.Kernel")
  @Label("Kernel")
  static final class KernelEvent extends ScopeEvent {
    String kernel = "";
    int teams;
  }

  @Name("dev.gantry.DataOperation")
  @Label("Data operation")
  static final class DataEvent extends ScopeEvent {
    String operation = "";
    String variable = "";
    @DataAmount long bytes;
  }

  @Override
  public void targetBegin(Target target) {
    TargetEvent event = new TargetEvent();
    event.construct = Words.of(target);
    begin(target, event);
  }

  @Override
  public boolean watchesAllWork() {
    return true;
  }

  @Override
  public void targetEnd(Target target) {
    commit(target);
  }

  @Override
  public void submitBegin(Submit submit) {
    KernelEvent event = new KernelEvent();
    event.kernel = submit.kernelName();
    event.teams = submit.grantedTeams();
    begin(submit, event);
  }

  @Override
  public void submitEnd(Submit submit) {
    commit(submit);
  }

  @Override
  public void dataOperationBegin(DataOperation operation) {
    DataEvent event = new DataEvent();
    event.operation = Words.of(operation);
    event.variable = operation.name();
    event.bytes = operation.sizeBytes();
    begin(operation, event);
  }

  @Override
  public void dataOperationEnd(DataOperation operation) {
    commit(operation);
  }

  /** A native program's JVM never shuts down, which is when a recording is normally saved. */
  @Override
  public void finish(Ending ending) {
    if (ending.isProgramEnd()) {
      FlightRecordings.running().forEach(Recording::stop);
    }
  }

  private static void begin(Scope scope, ScopeEvent event) {
    scope.setData(event);
    event.begin();
  }

  private static void commit(Scope scope) {
    if (scope.data() instanceof ScopeEvent event) {
      event.device = scope.device().number();
      event.queue = scope.queue();
      event.position = scope.position().toString();
      event.failed = scope.failed();
      event.deviceTime = scope.endNanos() - scope.startNanos();
      event.commit();
    }
  }
}
