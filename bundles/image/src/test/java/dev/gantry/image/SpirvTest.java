package dev.gantry.image;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SpirvTest {
  /** A module with one global of 32 bits and no kernel, so it lacks the locator's types. */
  private static int[] module(boolean hasMemoryModel) {
    SpirvInstruction name =
        new SpirvInstruction(
            SpirvInstruction.DECORATE,
            Stream.of(IntStream.of(3, 41), SpirvInstruction.spell("total"), IntStream.of(0))
                .flatMapToInt(part -> part)
                .toArray());
    return IntStream.concat(
            IntStream.of(0x07230203, 0x10300, 0, 4, 0),
            Stream.of(
                    new SpirvInstruction(SpirvInstruction.MEMORY_MODEL, 2, 2),
                    name,
                    new SpirvInstruction(SpirvInstruction.TYPE_INT, 1, 32, 0),
                    new SpirvInstruction(SpirvInstruction.TYPE_POINTER, 2, 5, 1),
                    new SpirvInstruction(SpirvInstruction.VARIABLE, 2, 3, 5))
                .skip(hasMemoryModel ? 0 : 1)
                .flatMapToInt(SpirvInstruction::words))
        .toArray();
  }

  @Test
  void theLocatorTakesOnePointerAndLeavesItsSourceAlone() {
    Spirv source = Spirv.read(MemorySegment.ofArray(module(true)));
    Spirv located = Spirv.read(source.withLocator().code());
    assertEquals(List.of("total"), located.globals());
    assertEquals(
        List.of(new Spirv.Parameter(0, 8, Spirv.Kind.POINTER)),
        located.parametersOf(KernelSymbol.find(located.kernels(), Spirv.LOCATOR).orElseThrow()));
    assertEquals(Set.of(), source.kernels());
    assertEquals(-1, source.code().mismatch(MemorySegment.ofArray(module(true))));
  }

  @Test
  void aModuleThatCannotTakeAKernelIsAnInvalidBinary() {
    Spirv source = Spirv.read(MemorySegment.ofArray(module(false)));
    assertEquals(
        ErrorCode.INVALID_BINARY, assertThrows(OffloadException.class, source::withLocator).code());
  }
}
