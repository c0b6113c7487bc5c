package dev.gantry.tool.trace;

import dev.gantry.spi.Settings;
import dev.gantry.spi.tool.Reports;
import dev.gantry.spi.tool.Tool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/**
 * Offers each of this bundle's tools only while it is wanted, since a tool costs every construct
 * time.
 */
@Component(immediate = true, configurationPid = "dev.gantry")
public final class Tracing {
  static final String NAME = "trace";
  private static final String FILE = "LIBOMPTARGET_PROFILE";

  private final List<Runnable> stops = new ArrayList<>();

  @Activate
  public Tracing(
      BundleContext context, Map<String, Object> configuration, @Reference Reports reports) {
    Optional<String> file = Settings.of(configuration).text(FILE);
    try {
      if (file.isPresent()) {
        Timeline timeline = new Timeline(TraceFile.create(file.get()), reports);
        ServiceRegistration<Tool> offer = context.registerService(Tool.class, timeline, null);
        stops.add(offer::unregister);
        stops.add(timeline::close);
      }
    } catch (IOException failure) {
      reports.print(NAME, FILE + ": cannot write " + failure.getMessage());
    }
    if (ModuleLayer.boot().findModule("jdk.jfr").isPresent()) {
      stops.add(FlightRecordings.follow(context));
    }
  }

  @Deactivate
  void stop() {
    stops.forEach(Runnable::run);
  }
}
