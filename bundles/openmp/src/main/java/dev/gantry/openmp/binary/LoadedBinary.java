package dev.gantry.openmp.binary;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.events.LoadedImage;
import dev.gantry.core.program.LoadedKernel;
import dev.gantry.core.program.LoadedProgram;
import dev.gantry.image.Images;
import dev.gantry.openmp.mapping.DataEnvironment;
import dev.gantry.openmp.mapping.Declared;
import dev.gantry.openmp.mapping.StorageView;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Global;
import dev.gantry.spi.Settings;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.Image;
import dev.gantry.spi.tool.Storage;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/** A binary on one device: its kernels, its variables, and its table for indirect calls. */
final class LoadedBinary {
  final Map<Long, RegionKernel> kernels = new HashMap<>();
  final OpenDevice device;

  private final LoadedImage shown;

  /** Its variables that have a copy on the device. */
  private final List<Storage> variables = new ArrayList<>();

  private final LoadedProgram program;
  private final DeviceRuntime runtime;
  private final DataEnvironment data;
  private final String triple;

  /** Empty on a processor, where the C library runs destructors and writes profiles. */
  private final NavigableSet<String> gpuSymbols;

  /** The host addresses that it has entered in the mapping table. */
  private final List<Long> declared = new ArrayList<>();

  private final TreeMap<Long, Long> indirect = new TreeMap<>();
  private boolean finished;

  LoadedBinary(LoadedImage shown, OpenDevice device, DataEnvironment data) {
    DeviceImage image = shown.code();
    DeviceInfo info = shown.device().info();
    int deviceNumber = shown.device().number();
    this.shown = shown;
    this.device = device;
    this.data = data;
    triple = image.triple();
    gpuSymbols = info.kind() == DeviceInfo.Kind.GPU ? Images.symbols(image) : new TreeSet<>();
    program = device.loadUnconstructed(image, deviceNumber, false);
    program.failedRpcEndsProgram("device " + deviceNumber);
    runtime = new DeviceRuntime(program, device, info);
  }

  void bind(OffloadEntry entry, HostVariables hostVariables, boolean sharedMemory) {
    if (entry.isKernel()) {
      Optional<LoadedKernel> kernel = program.kernel(entry.name());
      if (kernel.isEmpty()) {
        throw missing("kernel", entry.name());
      }
      kernels.put(entry.hostAddress(), new RegionKernel(kernel.get(), this, runtime));
    } else if (entry.isIndirect()) {
      bindIndirect(entry);
    } else if (!entry.isRequires()) {
      long deviceAddress = global(entry, entry.sizeBytes());
      if (sharedMemory) {
        // Such a variable is a pointer to the real one, which stays on the host.
        device.copyToDevice(deviceAddress, entry.hostAddress(), entry.sizeBytes());
      }
      boolean reference = sharedMemory && entry.isReference();
      Declared kind = reference ? Declared.REFERENCE : Declared.VARIABLE;
      if (declare(kind, entry.hostAddress(), entry.sizeBytes(), deviceAddress) && !reference) {
        variables.add(
            StorageView.ofVariable(
                entry.name(), entry.hostAddress(), deviceAddress, entry.sizeBytes()));
      }
      if (reference && !entry.isLink()) {
        long variable = NativeMemory.getLong(entry.hostAddress());
        declare(Declared.VARIABLE_IN_PLACE, variable, hostVariables.sizeBehind(entry), variable);
      }
    }
  }

  /** Prepares the image's device runtime and runs its constructors, once all entries are bound. */
  void start(int deviceNumber, int deviceCount, Settings settings) {
    runtime.writeEnvironment(deviceNumber, deviceCount, indirect, settings);
    runtime.link(gpuSymbols, deviceNumber, settings);
    try {
      program.construct();
    } catch (OffloadException failure) {
      throw runtime.explain(failure).within("a constructor failed");
    }
  }

  /** Runs its destructors and saves its profile, the first time that it is called. */
  synchronized void finish(Settings settings) {
    if (finished || device.fault() != null) {
      return;
    }
    finished = true;
    program.destruct();
    if (RawProfile.isIn(gpuSymbols)) {
      RawProfile profile = new RawProfile(gpuSymbols, this::contentOf);
      ProfileFiles.save(profile.bytes(), triple, gpuSymbols.hashCode(), settings);
    }
  }

  /** Returns what tools are shown, once all entries are bound. */
  Image shown() {
    return shown.with(variables);
  }

  /** Takes its variables, functions and types out of the data environment. */
  void unmap() {
    data.forgetTypes();
    for (long hostAddress : declared) {
      data.removeGlobal(hostAddress);
    }
  }

  void unload() {
    try {
      device.unload(program);
    } finally {
      runtime.release();
    }
  }

  /** Returns false if another image has it already. */
  private boolean declare(Declared kind, long hostAddress, long sizeBytes, long deviceAddress) {
    return data.addGlobal(kind, hostAddress, sizeBytes, deviceAddress) && declared.add(hostAddress);
  }

  private MemorySegment contentOf(String name) {
    return DeviceRuntime.read(
        device, program.global(name).orElseThrow(() -> missing("variable", name)));
  }

  /**
   * The image has a variable that holds the device's function or vtable; a vtable gets an entry for
   * each slot. A function is mapped too, so that a region's pointer to it is translated. That takes
   * only its first byte, since the next function may be closer than the entry's eight.
   */
  private void bindIndirect(OffloadEntry entry) {
    try (Arena arena = Arena.ofConfined()) {
      long word = arena.allocate(Long.BYTES).address();
      device.copyToHost(word, global(entry, Long.BYTES), Long.BYTES);
      long spanBytes = entry.isVtable() ? entry.sizeBytes() : Long.BYTES;
      for (long offset = 0; offset < spanBytes; offset += Long.BYTES) {
        indirect.put(entry.hostAddress() + offset, NativeMemory.getLong(word) + offset);
      }
      if (!entry.isVtable()) {
        declare(Declared.FUNCTION, entry.hostAddress(), 1, NativeMemory.getLong(word));
      }
    }
  }

  private long global(OffloadEntry entry, long sizeBytes) {
    Optional<Global> global = program.global(entry.name());
    if (global.isEmpty()) {
      throw missing("variable", entry.name());
    }
    if (global.get().sizeBytes() < sizeBytes || sizeBytes < 0) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          "the variable "
              + entry.name()
              + " has "
              + sizeBytes
              + " bytes on the host but "
              + global.get().sizeBytes()
              + " in the device image");
    }
    return global.get().deviceAddress();
  }

  private static OffloadException missing(String kind, String name) {
    return new OffloadException(
        ErrorCode.INVALID_BINARY,
        "the device image is corrupt or from another build: it lacks the " + kind + " " + name);
  }
}
