package dev.gantry.console;

import dev.gantry.core.config.RuntimeSettings;
import java.util.List;
import org.apache.felix.hc.api.HealthCheck;
import org.apache.felix.hc.api.Result;
import org.apache.felix.hc.api.ResultLog;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Tells Felix's health checks whether work can be done, and what stands in its way. */
@Component(property = {HealthCheck.NAME + "=Gantry", HealthCheck.TAGS + "=gantry"})
public final class Health implements HealthCheck {
  private static final double NEARLY_FULL = 0.9;

  private final Inventory inventory;
  private final RuntimeSettings settings;

  @Activate
  public Health(@Reference Inventory inventory, @Reference RuntimeSettings settings) {
    this.inventory = inventory;
    this.settings = settings;
  }

  @Override
  public Result execute() {
    ResultLog log = new ResultLog();
    List<DeviceReading> devices = inventory.readings();
    for (DeviceReading device : devices) {
      log.add(
          new ResultLog.Entry(
              switch (device.state()) {
                case FAULTED, LOST -> Result.Status.CRITICAL;
                case DRAINING, DRAINED -> Result.Status.WARN;
                case ACTIVE, CLOSED -> Result.Status.OK;
              },
              device.uid()
                  + " is "
                  + device.state().word()
                  + (device.detail().isEmpty() ? "" : ": " + device.detail())));
      if (device.usedBytes() > NEARLY_FULL * device.slot().info().memoryBytes()) {
        log.add(new ResultLog.Entry(Result.Status.WARN, device.uid() + " is nearly full"));
      }
    }
    if (devices.stream().noneMatch(device -> device.state() == DeviceReading.State.ACTIVE)) {
      log.add(
          new ResultLog.Entry(Result.Status.CRITICAL, "no device takes work; see gantry:drivers"));
    }
    settings
        .complaints()
        .forEach(complaint -> log.add(new ResultLog.Entry(Result.Status.WARN, complaint)));
    return new Result(log);
  }
}
