package dev.gantry.driver.cuda;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.VendorLibrary;
import dev.gantry.image.Elf;
import dev.gantry.image.Images;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Offers NVIDIA's GPUs, if libcuda.so.1 is there. */
@Component(
    property = {
      Driver.NAME + "=cuda",
      "gantry.driver.backend:Integer=1",
      "service.ranking:Integer=20"
    })
public final class CudaDriver implements Driver {
  static final String TRIPLE = "nvptx64";

  private static final int NAME_BYTES = 256;
  private static final long PCI_VENDOR = 0x10DE;
  private static final long TIMER_HERTZ = 1_000_000_000;

  // What LLVM launches on these GPUs when a construct says nothing.
  private static final long PREFERRED_GROUPS = 3200;
  private static final long PREFERRED_THREADS = 128;

  private final Settings settings;

  @Activate
  public CudaDriver(@Reference Settings settings) {
    this.settings = settings;
  }

  @Override
  public List<DeviceInfo> devices() {
    VendorLibrary library = new VendorLibrary("libcuda.so.1", "NVIDIA's driver");
    Cuda.bind(library);
    Cuda.INIT.call(0, 0, 0);
    int count = (int) Cuda.DEVICE_GET_COUNT.result(0, 0);
    if (count == 0) {
      throw new OffloadException(ErrorCode.NOT_FOUND, "NVIDIA's driver sees no GPU");
    }
    List<DeviceInfo> devices = new ArrayList<>();
    for (int index = 0; index < count; index++) {
      devices.add(describe(index));
    }
    return devices;
  }

  /**
   * A cubin runs on later chips of its major version, and PTX on any later chip. A suffix narrows
   * that: {@code a} to the one chip, {@code f} to the major version.
   */
  @Override
  public boolean accepts(DeviceInfo device, DeviceImage image) {
    Matcher arch = Pattern.compile("sm_(\\d{2,3})([af]?)").matcher(image.arch());
    if (!image.triple().startsWith(TRIPLE) || !arch.matches() || Images.isBitcode(image)) {
      return image.triple().startsWith(TRIPLE) && Images.isBitcode(image);
    }
    int builtFor = Integer.parseInt(arch.group(1));
    int chip = Integer.parseInt(device.target().substring("sm_".length()));
    boolean portable = !Elf.matches(image.bytes()) && arch.group(2).isEmpty();
    return builtFor == chip
        || (builtFor < chip
            && !arch.group(2).equals("a")
            && (portable || builtFor / 10 == chip / 10));
  }

  @Override
  public Device open(DeviceInfo device) {
    return new CudaDevice(device, settings);
  }

  private static DeviceInfo describe(int index) {
    long device = Cuda.DEVICE_GET.result(index, 0);
    IntToLongFunction attribute = number -> (int) Cuda.DEVICE_GET_ATTRIBUTE.result(number, device);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment name = arena.allocate(NAME_BYTES);
      Cuda.DEVICE_GET_NAME.call(name.address(), NAME_BYTES - 1, device);
      MemorySegment uuid = arena.allocate(CudaAbi.CUuuid__);
      Cuda.DEVICE_GET_UUID.call(uuid.address(), device, 0);
      ByteBuffer halves = uuid.asByteBuffer();
      return new DeviceInfo(
          index,
          "GPU-" + new UUID(halves.getLong(), halves.getLong()),
          name.getString(0),
          "NVIDIA",
          DeviceInfo.Kind.GPU,
          "sm_"
              + attribute.applyAsLong(CudaAbi.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
              + attribute.applyAsLong(CudaAbi.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          Cuda.DEVICE_TOTAL_MEM.result(device, 0),
          (int) attribute.applyAsLong(CudaAbi.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          attribute.applyAsLong(CudaAbi.CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0,
          properties(attribute));
    }
  }

  private static Map<DeviceProperty, Long> properties(IntToLongFunction attribute) {
    Map<DeviceProperty, Long> known = new HashMap<>();
    Map.of(
            DeviceProperty.MAX_THREADS_PER_GROUP, CudaAbi.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
            DeviceProperty.MAX_THREADS_PER_COMPUTE_UNIT,
                CudaAbi.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
            DeviceProperty.MAX_GROUPS, CudaAbi.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
            DeviceProperty.THREADS_PER_WARP, CudaAbi.CU_DEVICE_ATTRIBUTE_WARP_SIZE,
            DeviceProperty.SHARED_BYTES_PER_GROUP,
                CudaAbi.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
        .forEach((property, number) -> known.put(property, attribute.applyAsLong(number)));
    known.put(
        DeviceProperty.CLOCK_MHZ,
        attribute.applyAsLong(CudaAbi.CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000);
    known.put(
        DeviceProperty.MEMORY_CLOCK_MHZ,
        attribute.applyAsLong(CudaAbi.CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1000);
    known.put(DeviceProperty.PREFERRED_GROUPS, PREFERRED_GROUPS);
    known.put(DeviceProperty.PREFERRED_THREADS_PER_GROUP, PREFERRED_THREADS);
    known.put(DeviceProperty.TIMER_HERTZ, TIMER_HERTZ);
    known.put(DeviceProperty.VENDOR_ID, PCI_VENDOR);
    return known;
  }
}
