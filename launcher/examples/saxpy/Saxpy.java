package saxpy;

import dev.gantry.api.Device;
import dev.gantry.api.Gantry;
import dev.gantry.api.Grid;
import dev.gantry.api.Kernel;
import dev.gantry.api.Mapping;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;

/** Computes y += 2x on the first device that can run the argument, an image of saxpy.c. */
public class Saxpy {
  public static void main(String[] args) {
    float[] x = {1, 2, 3}, y = {10, 20, 30};
    try (Gantry gantry = Gantry.start()) {
      Device device = gantry.deviceFor(Path.of(args[0]));
      Kernel saxpy = device.load(Path.of(args[0])).kernel("saxpy");
      try (Mapping in = device.map(MemorySegment.ofArray(x), Mapping.Type.TO);
          Mapping out = device.map(MemorySegment.ofArray(y), Mapping.Type.TO_FROM)) {
        saxpy.run(Grid.covering(x.length, 256), x.length, 2f, in, out);
      }
    }
    System.out.println(Arrays.toString(y)); // [12.0, 24.0, 36.0]
  }
}
