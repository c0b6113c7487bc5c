package dev.gantry.itests.kit;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.itests.Checkout;
import dev.gantry.itests.Gpu;
import dev.gantry.itests.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The kit, with one of its programs, on the doubles and with only the shell's basics. */
class GpuKitIT {
  private static final String BASICS = "bash env readlink grep tee";

  @Test
  void runsWithNoJdkOrCompiler(@TempDir Path folder) throws IOException {
    Outcome.of(
            folder,
            "env",
            "XZ_OPT=-0",
            Checkout.ROOT.resolve("itests/gpu-kit"),
            "--built",
            "--only",
            "device/lifetime",
            "--doubles",
            folder.resolve("doubles"),
            folder.resolve("kit.tar.xz"))
        .succeeded();
    assertTrue(Files.size(folder.resolve("kit.tar.xz")) < 50_000_000);
    Outcome.of(
            folder,
            "bash",
            "-c",
            "tar xf kit.tar.xz && mkdir bin && for tool in $0; do ln -s \"$(type -P $tool)\" bin; done",
            BASICS)
        .succeeded();
    List<String> bare =
        List.of(
            "env",
            "-i",
            "PATH=" + folder.resolve("bin"),
            "CUDA_VISIBLE_DEVICES=",
            "ROCR_VISIBLE_DEVICES=");
    assertTrue(
        Outcome.of(folder, bare, "gantry-kit/run", "report")
            .ended(1, "")
            .out()
            .endsWith("FAILED: no GPU\n"));

    String libraries =
        Stream.of(Gpu.values())
            .map(gpu -> folder.resolve("doubles").resolve(gpu.driver).toString())
            .collect(Collectors.joining(":"));
    Outcome.of(
            folder,
            bare,
            "LD_LIBRARY_PATH=" + libraries,
            "ZE_ENABLE_ALT_DRIVERS=" + folder.resolve("doubles/levelzero/libze_double.so"),
            "GPU_DOUBLE_TWINS=" + folder.resolve("doubles/twins"),
            "gantry-kit/run",
            "report")
        .ended(0, "");
    String report = Files.readString(folder.resolve("report"));
    for (String line :
        List.of(
            "ok     benchmark",
            "ok     calls from plain kernels",
            "ok     device/lifetime.cpp -O0",
            "ok     device/lifetime.cpp -O2",
            "with code for gfx942",
            "with code for spirv64",
            " skipped",
            "ALL PASSED")) {
      assertTrue(report.contains(line + "\n"), report);
    }
  }
}
