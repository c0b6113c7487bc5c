package dev.gantry.driver.levelzero;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.image.Elf;
import dev.gantry.image.Spirv;
import dev.gantry.spi.DeviceImage;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * An image as Level Zero takes it.
 *
 * @param format whether the code is SPIR-V or machine code, by Level Zero's number
 * @param code valid for as long as the image is
 * @param source the SPIR-V that the code is, or was compiled from
 */
record ModuleImage(int format, MemorySegment code, Spirv source) {
  private static final String OPENMP_SECTION = "__openmp_offload_spirv_0";
  private static final String OLDER_CODE_SECTION = "Intel(R) OpenCL Device Binary";
  private static final List<String> SOURCE_SECTIONS = List.of(".spv", "SPIRV Object");

  static ModuleImage of(DeviceImage image) {
    if (!Elf.matches(image.bytes())) {
      return ofSpirv(image.bytes());
    }
    Elf elf = Elf.read(image.bytes());
    return elf.section(OPENMP_SECTION)
        .map(ModuleImage::ofSpirv)
        .orElseGet(() -> ofMachineCode(elf, image.bytes()));
  }

  /** Intel's older ELF files name no machine. */
  static boolean isOlderNativeFormat(DeviceImage image) {
    return Elf.is64BitLittleEndian(image.bytes())
        && Elf.read(image.bytes()).section(OLDER_CODE_SECTION).isPresent();
  }

  private static ModuleImage ofSpirv(MemorySegment bytes) {
    Spirv source = Spirv.read(bytes).withConstructors();
    return new ModuleImage(ZeAbi.ZE_MODULE_FORMAT_IL_SPIRV, source.code(), source);
  }

  private static ModuleImage ofMachineCode(Elf elf, MemorySegment bytes) {
    Spirv source =
        SOURCE_SECTIONS.stream()
            .flatMap(name -> elf.section(name).stream())
            .findFirst()
            .map(Spirv::read)
            .orElseThrow(() -> unsupported("lacks the SPIR-V that describes its kernels"));
    if (!source.constructors().isEmpty() || !source.destructors().isEmpty()) {
      throw unsupported("has constructors or destructors, which run only from SPIR-V");
    }
    return new ModuleImage(ZeAbi.ZE_MODULE_FORMAT_NATIVE, bytes, source);
  }

  private static OffloadException unsupported(String reason) {
    return new OffloadException(ErrorCode.UNSUPPORTED, "the image of machine code " + reason);
  }
}
