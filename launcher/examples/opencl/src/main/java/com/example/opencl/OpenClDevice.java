package com.example.opencl;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.Fence;
import dev.gantry.driver.kit.StreamDevice;
import dev.gantry.image.Spirv;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Program;
import dev.gantry.spi.Settings;
import dev.gantry.spi.log.Log;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A context of one device. The kit makes its queues from {@link OpenClStream}s. */
final class OpenClDevice extends StreamDevice<OpenClStream> {
  /** The setting that holds options for OpenCL's compiler. */
  static final String OPTIONS = "GANTRY_OPENCL_OPTIONS";

  final Cl cl;
  final long handle;
  final long context;
  private final Log log;
  private final Settings settings;

  /** Maps an aligned address to the block that it lies in. */
  private final Map<Long, Long> blocks = new ConcurrentHashMap<>();

  /** What turns a time of the device's clock into one of the host's. */
  volatile long clockOffsetNanos;

  OpenClDevice(Cl cl, long handle, DeviceInfo info, Settings settings, Log log) {
    super("gantry-" + info.uid());
    this.cl = cl;
    this.handle = handle;
    this.settings = settings;
    this.log = log;
    context = cl.create("clCreateContext", 0, 1, Cl.listOf(handle), 0, 0);
    try (OpenClStream stream = newStream();
        Fence now = stream.record(true)) {
      now.finish();
      clockOffsetNanos = System.nanoTime() - now.nanos();
    } catch (OffloadException failure) {
      close();
      throw failure;
    }
  }

  /** One kind of memory serves for all three. OpenCL aligns to no more than its largest type. */
  @Override
  public long allocate(MemoryKind kind, long sizeBytes, long alignment) {
    long flags = Cl.MEM_READ_WRITE | Cl.MEM_SVM_FINE_GRAIN_BUFFER;
    long block = cl.invoke("clSVMAlloc", context, flags, sizeBytes + alignment, 0);
    if (block == 0) {
      throw new OffloadException(
          ErrorCode.OUT_OF_RESOURCES, "OpenCL cannot allocate " + sizeBytes + " bytes");
    }
    long address = (block + alignment - 1) & -alignment;
    blocks.put(address, block);
    return address;
  }

  @Override
  public void free(MemoryKind kind, long address, long sizeBytes) {
    cl.invoke("clSVMFree", context, blocks.remove(address));
  }

  /** The setting is read each time, since it can change while a container runs. */
  @Override
  public Program load(DeviceImage image, int deviceNumber) {
    String options = settings.text(OPTIONS).orElse("");
    Spirv source = Spirv.read(image.bytes());
    log.debug("building the kernels " + source.kernels() + " with '" + options + "'");
    return new OpenClProgram(this, source.withConstructors().withLocator(), options);
  }

  @Override
  protected OpenClStream newStream() {
    return new OpenClStream(this);
  }

  @Override
  public void close() {
    cl.invoke("clReleaseContext", context);
  }
}
