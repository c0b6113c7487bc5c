package dev.gantry.driver.remote;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.lending.server.LentDevice;
import dev.gantry.lending.server.Server;
import dev.gantry.lending.server.ServingProcess;
import dev.gantry.lending.wire.Offer;
import dev.gantry.lending.wire.ProcessEnd;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.LongConsumer;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.CollectionType;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/**
 * What {@code gantry serve} calls, with the address of its {@link ServingProcess}. It ends the
 * process when the program has ended. The type is the JDK's, so that the abi bundle need not know
 * this one.
 */
@Component
public final class ServerComponent implements LongConsumer {
  private final BundleContext context;
  private final Settings settings;
  private final List<Map.Entry<Map<String, Object>, Driver>> drivers;

  @Activate
  public ServerComponent(
      BundleContext context,
      @Reference Settings settings,
      @Reference(
              service = Driver.class,
              target = "(!(" + Driver.NAME + "=" + RemoteDriver.REMOTE + "))",
              collectionType = CollectionType.TUPLE)
          List<Map.Entry<Map<String, Object>, Driver>> drivers) {
    this.context = context;
    this.settings = settings;
    this.drivers =
        drivers.stream()
            .sorted(
                Comparator.comparing(
                    entry -> (Long) entry.getKey().getOrDefault(Constants.SERVICE_ID, 0L)))
            .toList();
  }

  @Override
  public void accept(long process) {
    ProcessEnd end = new ProcessEnd(context);
    try {
      List<LentDevice> devices = listDevices();
      new Server(MpiJob.join(context, settings, true), devices, new ServingProcess(process), end)
          .serve();
    } catch (OffloadException failure) {
      throw end.fail(failure);
    }
  }

  /** Of several drivers with one name, the oldest has the devices. */
  private List<LentDevice> listDevices() {
    List<LentDevice> devices = new ArrayList<>();
    Set<String> names = new HashSet<>();
    StringJoiner reasons = new StringJoiner("; ");
    for (Map.Entry<Map<String, Object>, Driver> entry : drivers) {
      Driver driver = entry.getValue();
      String name =
          entry.getKey().getOrDefault(Driver.NAME, driver.getClass().getName()).toString();
      String targets =
          entry
              .getKey()
              .getOrDefault(Driver.TARGETS, header(entry.getKey(), "Gantry-Targets"))
              .toString();
      String formats = header(entry.getKey(), Offer.FORMATS);
      try {
        for (DeviceInfo info : names.add(name) ? driver.devices() : List.<DeviceInfo>of()) {
          devices.add(new LentDevice(driver, new Offer(name, targets, formats, info)));
        }
      } catch (RuntimeException | LinkageError thrown) {
        OffloadException failure = OffloadException.from(thrown);
        if (failure.code() == ErrorCode.INVALID_VALUE) {
          throw failure;
        }
        reasons.add("the " + name + " driver has none: " + failure.getMessage());
      }
    }
    if (devices.isEmpty()) {
      throw new OffloadException(ErrorCode.NOT_FOUND, "it has no device to lend (" + reasons + ")");
    }
    return devices;
  }

  /** Returns a header of the bundle that has a service, or nothing. */
  private String header(Map<String, Object> service, String name) {
    Bundle bundle = context.getBundle((Long) service.getOrDefault(Constants.SERVICE_BUNDLEID, -1L));
    return bundle == null ? "" : Objects.requireNonNullElse(bundle.getHeaders("").get(name), "");
  }
}
