package dev.gantry.tool.trace;

import dev.gantry.spi.Settings;
import dev.gantry.spi.tool.Reports;
import dev.gantry.spi.tool.Tool;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/**
 * Offers each of this bundle's tools only while it is wanted, since a tool costs every construct
 * time. It is also the shell's command {@code gantry:trace}.
 */
@Component(
    immediate = true,
    service = Tracing.class,
    property = {"osgi.command.scope=gantry", "osgi.command.function=trace"})
public final class Tracing {
  static final String NAME = "trace";
  private static final String FILE = "LIBOMPTARGET_PROFILE";

  private record Running(Timeline timeline, ServiceRegistration<Tool> offer) {}

  private final BundleContext context;
  private final Reports reports;
  private final Runnable stopFlightEvents;

  // Guarded by this.
  private String configured = "";
  private @Nullable Running running;

  @Activate
  public Tracing(BundleContext context, @Reference Reports reports) {
    this.context = context;
    this.reports = reports;
    stopFlightEvents =
        ModuleLayer.boot().findModule("jdk.jfr").isPresent()
            ? FlightRecordings.follow(context)
            : () -> {};
  }

  /** Takes {@code start FILE} or {@code stop}. */
  public synchronized void trace(String... words) throws IOException {
    Running current = running;
    if (words.length == 2 && words[0].equals("start")) {
      if (current != null) {
        throw new IllegalStateException(
            "a trace is being written to " + current.timeline().path() + " already");
      }
      System.out.println("tracing to " + start(words[1]).path());
      return;
    }
    if (words.length != 1 || !words[0].equals("stop")) {
      throw new IllegalArgumentException("usage: gantry:trace start FILE | stop");
    }
    if (current == null) {
      throw new IllegalStateException("no trace is being written");
    }
    stop();
    System.out.println(current.timeline().outcome());
  }

  @Reference(updated = "follow")
  synchronized void follow(Settings settings) {
    String file = settings.text(FILE).orElse("");
    if (file.equals(configured)) {
      return;
    }
    configured = file;
    stop();
    try {
      if (!file.isEmpty()) {
        start(file);
      }
    } catch (IOException failure) {
      reports.print(NAME, FILE + ": " + failure.getMessage());
    }
  }

  @Deactivate
  synchronized void close() {
    stop();
    stopFlightEvents.run();
  }

  private Timeline start(String file) throws IOException {
    Timeline timeline;
    try {
      timeline = new Timeline(TraceFile.create(file, reports.rank()), reports);
    } catch (IOException failure) {
      throw new IOException("cannot write " + failure.getMessage(), failure);
    }
    running = new Running(timeline, context.registerService(Tool.class, timeline, null));
    return timeline;
  }

  private void stop() {
    Running current = running;
    running = null;
    if (current != null) {
      current.offer().unregister();
      current.timeline().close();
    }
  }
}
