package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.api.Buffer;
import dev.gantry.api.Grid;
import dev.gantry.api.Launch;
import dev.gantry.api.Queue;
import dev.gantry.itests.Checkout;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.osgi.framework.Bundle;

/**
 * A later version of a driver takes over when it is installed, and gives the devices back when it
 * goes.
 */
public class DriverVersionsIT extends ContainerTestBase {
  @Test
  public void theLatestVersionHasTheDevicesAndNothingIsLost() throws Exception {
    Buffer count = words(device(0), 0);
    Launch launch = kernels(device(0)).kernel("increment").bind(Grid.SINGLE, count);
    Queue queue = device(0).newQueue().launch(launch);
    Path folder = context.getDataFile("").toPath();
    Bundle latest = start(Checkout.hostDriverAs("9.0.0", folder));
    assertFinds("^host +4 +9.0.0$", shell("gantry:drivers"));
    queue.launch(launch);
    Bundle between = start(Checkout.hostDriverAs("5.0.0", folder));
    assertFinds("^host +4 +9.0.0$", shell("gantry:drivers"));
    latest.uninstall();
    assertFinds("^host +4 +5.0.0$", shell("gantry:drivers"));
    queue.launch(launch);
    between.stop();
    assertFinds("^host +4 +" + Checkout.VERSION + "$", shell("gantry:drivers"));
    queue.launch(launch).finish();
    assertEquals(4, word(count));
  }
}
