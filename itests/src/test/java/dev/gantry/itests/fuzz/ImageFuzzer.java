package dev.gantry.itests.fuzz;

import dev.gantry.OffloadException;
import dev.gantry.image.Elf;
import dev.gantry.image.Images;
import dev.gantry.image.KernelSymbol;
import dev.gantry.image.Spirv;
import dev.gantry.spi.DeviceImage;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.NavigableSet;

/** Containers, ELF files, PTX, SPIR-V and the signatures in kernels' symbols. */
public final class ImageFuzzer {
  private ImageFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    try (Arena arena = Arena.ofConfined()) {
      DeviceImage image = Images.read(arena.allocateFrom(ValueLayout.JAVA_BYTE, input));
      NavigableSet<String> symbols = Images.symbols(image);
      if (Elf.matches(image.bytes())) {
        Elf.read(image.bytes()).checkLoadable();
        Elf.read(image.bytes()).section(".comment");
      }
      if (Spirv.matches(image.bytes())) {
        Spirv module = Spirv.read(image.bytes()).withConstructors().withLocator();
        KernelSymbol.find(module.kernels(), "sum").ifPresent(module::parametersOf);
      }
      KernelSymbol.find(symbols, "weigh").ifPresent(KernelSymbol::parameters);
    } catch (OffloadException refused) {
      // That is an answer.
    }
  }
}
