package dev.gantry.driver.host;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.image.Elf;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Offers the machine's own processors as devices, each with its own memory, as a GPU has. */
@Component(property = {Driver.NAME + "=host", "gantry.driver.backend:Integer=4"})
public final class HostDriver implements Driver {
  /**
   * A framework property that an embedding C library sets: the address of a function that runs code
   * on the program's own stack and in its floating-point environment.
   */
  private static final String PROGRAM_CALL = "dev.gantry.program.call";

  private static final String DEVICES = "GANTRY_HOST_DEVICES";
  private static final int DEFAULT_DEVICES = 4;
  private static final int MAX_DEVICES = 64;

  /** As on GPUs, so that a grid which runs here runs there. */
  private static final long MAX_THREADS_PER_GROUP = 1024;

  private static final long SHARED_BYTES_PER_GROUP = 64 << 10;

  static final String TARGET = "x86_64";

  private final Settings settings;
  private final long programCall;
  private final Crew crew = new Crew();

  @Activate
  public HostDriver(BundleContext context, @Reference Settings settings) {
    this.settings = settings;
    String address = context.getProperty(PROGRAM_CALL);
    programCall = address == null ? 0 : Long.parseLong(address);
  }

  @Override
  public List<DeviceInfo> devices() {
    if (!System.getProperty("os.arch").equals("amd64")
        || !System.getProperty("os.name").equals("Linux")) {
      throw new OffloadException(ErrorCode.UNSUPPORTED, "the host driver needs Linux on x86-64");
    }
    long count = settings.number(DEVICES, DEFAULT_DEVICES, 0, MAX_DEVICES);
    if (count == 0) {
      throw new OffloadException(ErrorCode.NOT_FOUND, DEVICES + " is 0");
    }
    long memoryBytes = MemoryLimit.bytes();
    int cores = Runtime.getRuntime().availableProcessors();
    List<DeviceInfo> devices = new ArrayList<>();
    for (int index = 0; index < count; index++) {
      devices.add(
          new DeviceInfo(
              index,
              "host-" + index,
              "Host processor",
              "Gantry",
              DeviceInfo.Kind.CPU,
              TARGET,
              memoryBytes,
              cores,
              true,
              Map.of(
                  DeviceProperty.MAX_THREADS_PER_GROUP,
                  MAX_THREADS_PER_GROUP,
                  DeviceProperty.SHARED_BYTES_PER_GROUP,
                  SHARED_BYTES_PER_GROUP)));
    }
    return devices;
  }

  @Override
  public boolean accepts(DeviceInfo device, DeviceImage image) {
    return image.triple().startsWith(TARGET) && Elf.matches(image.bytes());
  }

  @Override
  public Device open(DeviceInfo device) {
    return new HostDevice(device, programCall, crew);
  }

  @Deactivate
  void stop() {
    crew.close();
  }
}
