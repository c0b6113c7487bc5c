package com.example.opencl;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.image.Spirv;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import dev.gantry.spi.log.Log;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** Offers the OpenCL devices that take SPIR-V and can use any address of the process. */
@Component(property = Driver.NAME + "=opencl")
public final class OpenClDriver implements Driver {
  static final String TARGET = "spirv64";

  /** Adds GANTRY_OPENCL_OPTIONS to Gantry's own settings. */
  @ObjectClassDefinition(id = "dev.gantry")
  @interface Declared {
    String gantry_opencl_options() default "";
  }

  private final Settings settings;
  private final Log log;

  // Activation does no work, so these are set when the runtime first asks for devices.
  private Cl cl;
  private long[] handles;
  private List<DeviceInfo> devices;

  @Activate
  public OpenClDriver(@Reference Settings settings, @Reference Log log) {
    this.settings = settings;
    this.log = log;
  }

  @Override
  public synchronized List<DeviceInfo> devices() {
    if (devices == null) {
      cl = new Cl();
      handles =
          cl.list("clGetPlatformIDs")
              .flatMap(platform -> cl.list("clGetDeviceIDs", platform, Cl.DEVICE_TYPE_ALL))
              .filter(this::isUsable)
              .toArray();
      devices = IntStream.range(0, handles.length).mapToObj(this::describe).toList();
    }
    if (devices.isEmpty()) {
      throw new OffloadException(
          ErrorCode.NOT_FOUND,
          "no OpenCL platform has a device with SPIR-V and shared system memory");
    }
    return devices;
  }

  @Override
  public boolean accepts(DeviceInfo device, DeviceImage image) {
    return image.triple().startsWith(TARGET) && Spirv.matches(image.bytes());
  }

  @Override
  public synchronized Device open(DeviceInfo device) {
    return new OpenClDevice(cl, handles[device.index()], device, settings, log);
  }

  private boolean isUsable(long device) {
    String name = text(device, Cl.DEVICE_NAME);
    try {
      if (text(device, Cl.DEVICE_IL_VERSION).contains("SPIR-V")
          && (number(device, Cl.DEVICE_SVM_CAPABILITIES) & Cl.DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0) {
        return true;
      }
      log.debug(name + " lacks SPIR-V or shared system memory");
    } catch (OffloadException unknownQuestion) {
      log.debug(name + " is older than OpenCL 2.1: " + unknownQuestion.getMessage());
    }
    return false;
  }

  private DeviceInfo describe(int index) {
    long device = handles[index];
    boolean isProcessor = (number(device, Cl.DEVICE_TYPE) & Cl.DEVICE_TYPE_CPU) != 0;
    return new DeviceInfo(
        index,
        "opencl-" + index,
        text(device, Cl.DEVICE_NAME),
        text(device, Cl.DEVICE_VENDOR),
        isProcessor ? DeviceInfo.Kind.CPU : DeviceInfo.Kind.GPU,
        TARGET,
        number(device, Cl.DEVICE_GLOBAL_MEM_SIZE),
        (int) number(device, Cl.DEVICE_MAX_COMPUTE_UNITS),
        true,
        Map.of(
            DeviceProperty.MAX_THREADS_PER_GROUP, number(device, Cl.DEVICE_MAX_WORK_GROUP_SIZE),
            DeviceProperty.SHARED_BYTES_PER_GROUP, number(device, Cl.DEVICE_LOCAL_MEM_SIZE)));
  }

  private long number(long device, int question) {
    return cl.number("clGetDeviceInfo", device, question);
  }

  private String text(long device, int question) {
    return cl.text("clGetDeviceInfo", device, question);
  }
}
