package dev.gantry.driver.amdgpu;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.MutableLaunch;
import dev.gantry.spi.Launch;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/** The driver's own kernels, which copy and fill. src/main/kernels has their source. */
final class MoveKernels {
  private static final int GROUP_THREADS = 256;
  private static final int BYTES_PER_THREAD = 16;
  private static final int GROUPS_PER_UNIT = 8;

  /** The launches of either kernel. A stream reuses one. */
  static final class Move {
    private final MemorySegment arguments = Arena.ofAuto().allocate(ValueLayout.JAVA_LONG, 4);
    private final MutableLaunch launch = new MutableLaunch();
    private final long maxGroups;

    Move(int computeUnits) {
      maxGroups = Math.max(1, (long) computeUnits * GROUPS_PER_UNIT);
      launch.setArguments(arguments.address(), (int) arguments.byteSize());
      launch.setAxis(1, 1, 1);
      launch.setAxis(2, 1, 1);
    }

    /** The source is an address to copy from, or the value to fill with. */
    Launch of(long toAddress, long source, long sizeBytes) {
      long groups = Math.min(Math.ceilDiv(sizeBytes, GROUP_THREADS * BYTES_PER_THREAD), maxGroups);
      arguments.setAtIndex(ValueLayout.JAVA_LONG, 0, toAddress);
      arguments.setAtIndex(ValueLayout.JAVA_LONG, 1, source);
      arguments.setAtIndex(ValueLayout.JAVA_LONG, 2, sizeBytes);
      arguments.setAtIndex(ValueLayout.JAVA_LONG, 3, groups * GROUP_THREADS);
      launch.setAxis(0, (int) groups, GROUP_THREADS);
      return launch;
    }
  }

  final AmdgpuKernel copy;
  final AmdgpuKernel fill;

  private final AmdgpuProgram program;

  private MoveKernels(AmdgpuProgram program) {
    this.program = program;
    copy = (AmdgpuKernel) program.kernel("gantry_copy").orElseThrow();
    fill = (AmdgpuKernel) program.kernel("gantry_fill").orElseThrow();
  }

  /** Returns null if the bundle has none for the chip. */
  static @Nullable MoveKernels load(AmdgpuDevice device) {
    for (String target : device.agent.targets) {
      String name = "moves-" + target.split(":", -1)[0] + ".co";
      try (InputStream code = MoveKernels.class.getResourceAsStream(name)) {
        if (code != null) {
          MemorySegment image =
              Arena.ofAuto().allocateFrom(ValueLayout.JAVA_BYTE, code.readAllBytes());
          return new MoveKernels(AmdgpuProgram.load(device, image));
        }
      } catch (IOException failure) {
        throw new OffloadException(
            ErrorCode.HOST_IO, "cannot read " + name + " from its bundle", failure);
      }
    }
    return null;
  }

  void close() {
    program.close();
  }
}
