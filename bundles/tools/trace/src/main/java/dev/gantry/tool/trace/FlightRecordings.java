package dev.gantry.tool.trace;

import dev.gantry.spi.tool.Tool;
import java.util.List;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;

/** Attaches {@link FlightEvents} while Java Flight Recorder is recording. */
final class FlightRecordings implements FlightRecorderListener {
  private final BundleContext context;
  private @Nullable ServiceRegistration<Tool> offer;

  private FlightRecordings(BundleContext context) {
    this.context = context;
  }

  /** Returns what stops it. */
  static Runnable follow(BundleContext context) {
    FlightRecordings listener = new FlightRecordings(context);
    FlightRecorder.addListener(listener);
    listener.offer(!running().isEmpty());
    return () -> {
      FlightRecorder.removeListener(listener);
      listener.offer(false);
    };
  }

  static List<Recording> running() {
    return !FlightRecorder.isInitialized()
        ? List.of()
        : FlightRecorder.getFlightRecorder().getRecordings().stream()
            .filter(recording -> recording.getState() == RecordingState.RUNNING)
            .toList();
  }

  @Override
  public void recordingStateChanged(Recording recording) {
    offer(!running().isEmpty());
  }

  private synchronized void offer(boolean wanted) {
    ServiceRegistration<Tool> current = offer;
    if (wanted && current == null) {
      offer = context.registerService(Tool.class, new FlightEvents(), null);
    } else if (!wanted && current != null) {
      offer = null;
      current.unregister();
    }
  }
}
