package dev.gantry.driver.amdgpu;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.VendorLibrary;
import dev.gantry.image.Images;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/**
 * Offers AMD's GPUs, if ROCr is there. It is never shut down, as memory may outlive this bundle.
 */
@Component(
    property = {
      Driver.NAME + "=amdgpu",
      "gantry.driver.backend:Integer=2",
      "service.ranking:Integer=30"
    })
public final class AmdgpuDriver implements Driver {
  static final String TRIPLE = "amdgcn";

  private static final String ROCR = "libhsa-runtime64.so.1";

  private final Settings settings;
  private volatile List<Agent> agents = List.of();

  @Activate
  public AmdgpuDriver(@Reference Settings settings) {
    this.settings = settings;
  }

  @Override
  public synchronized List<DeviceInfo> devices() {
    if (agents.isEmpty()) {
      agents = start(settings);
    }
    return IntStream.range(0, agents.size())
        .mapToObj(index -> agents.get(index).describe(index, settings))
        .toList();
  }

  @Override
  public boolean accepts(DeviceInfo device, DeviceImage image) {
    return image.triple().startsWith(TRIPLE)
        && (Images.isBitcode(image) || agents.get(device.index()).runs(image.arch()));
  }

  @Override
  public Device open(DeviceInfo device) {
    return new AmdgpuDevice(device, agents, settings);
  }

  /** ROCm is often installed without telling the dynamic loader. */
  private static VendorLibrary openRocr(Settings settings) {
    try {
      return new VendorLibrary(ROCR, "AMD's ROCr");
    } catch (OffloadException notFound) {
      Path installed = Path.of(settings.text("ROCM_PATH").orElse("/opt/rocm"), "lib", ROCR);
      if (!Files.exists(installed)) {
        throw notFound;
      }
      return new VendorLibrary(installed.toString(), "AMD's ROCr");
    }
  }

  private static List<Agent> start(Settings settings) {
    Hsa.bind(openRocr(settings));
    try {
      Hsa.INIT.call(0, 0);
    } catch (OffloadException failure) {
      throw Files.isWritable(Path.of("/dev/kfd"))
          ? failure
          : failure.within("/dev/kfd is missing, or closed to this user");
    }
    List<Agent> found = Agent.all();
    if (found.isEmpty()) {
      throw new OffloadException(ErrorCode.NOT_FOUND, "ROCr sees no GPU");
    }
    Hsa.REGISTER_EVENT_HANDLER.call(Callbacks.SYSTEM_EVENT, 0);
    return found;
  }
}
