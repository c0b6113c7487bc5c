package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.api.Device;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.doubles.AcmeBundle;
import dev.gantry.itests.doubles.Stand;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.felix.hc.api.Result;
import org.junit.jupiter.api.Test;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceReference;
import org.osgi.service.metatype.AttributeDefinition;
import org.osgi.service.metatype.MetaTypeService;
import org.osgi.service.metatype.ObjectClassDefinition;

/** What bundles declare, in a container, with a double of a vendor's driver. */
public class DeclarationsIT extends ContainerTestBase {
  @Test
  public void theJavaApiTakesAFormatOnceItsDriverIsThere() throws Exception {
    Path image = Files.writeString(scratch("image"), "ACME code");
    assertFinds("no known format", fails(ErrorCode.INVALID_BINARY, () -> gantry.deviceFor(image)));
    start(AcmeBundle.jar());
    DeviceRegistry registry = service(context.getBundle(), DeviceRegistry.class);
    assertEquals(4, registry.slotsFor(List.of("x86_64-pc-linux-gnu")).size());
    Device device = gantry.deviceFor(image);
    assertEquals("acme", device.driver());
    device.load(image).close();
    assertFinds(
        "the image is for acme64, and host-0 runs",
        fails(ErrorCode.INVALID_BINARY, () -> device(0).load(image)));
  }

  @Test
  public void theServicePropertyStillNamesADriversTargets() {
    DeviceInfo info =
        new DeviceInfo(
            0, "old-0", "Old", "Acme", DeviceInfo.Kind.GPU, "old", 1, 1, false, Map.of());
    context.registerService(
        Driver.class,
        Stand.in(Driver.class, Map.of("devices", List.of(info))),
        FrameworkUtil.asDictionary(Map.of(Driver.NAME, "old", Driver.TARGETS, "old32, old64")));
    DeviceRegistry registry = service(context.getBundle(), DeviceRegistry.class);
    assertEquals(4, registry.slotsFor(List.of("x86_64-pc-linux-gnu")).size());
    assertEquals(5, registry.slotsFor(List.of("old64-acme-none")).size());
  }

  @Test
  public void ourDriversNameTheirBackendsAsLiboffloadNumbersThem() throws Exception {
    String header = Files.readString(Path.of("/usr/lib/llvm-22/include/offload/OffloadAPI.h"));
    for (String name : List.of("cuda", "amdgpu", "level_zero")) {
      ServiceReference<?> driver =
          start(Checkout.bundle("gantry-driver-" + name.replace("_", "")))
              .getRegisteredServices()[0];
      assertFinds(
          "(?i)OL_PLATFORM_BACKEND_" + name + " = " + driver.getProperty("gantry.driver.backend"),
          header);
    }
  }

  @Test
  public void aSettingCountsWhenItsBundleComes() throws Exception {
    configure(Map.of("acme.queue.depth", 32, "ACME_MODE", "TURBO"));
    assertTrue(health().isOk(), health()::toString);
    start(AcmeBundle.jar());
    assertEquals("Acme turbo 32", gantry.devices().getLast().info().name());
    AttributeDefinition mode = attribute("acme.mode");
    assertArrayEquals(new String[] {"eco", "turbo"}, mode.getOptionLabels());
    assertEquals("ACME_MODE is 'warp', but must be one of eco, turbo", mode.validate("warp"));
    assertEquals(
        "Commands in each queue. Default: 8.", attribute("acme.queue.depth").getDescription());
  }

  @Test
  public void aBadValueIsRejectedBeforeItsBundleStarts() throws Exception {
    configure(Map.of("acme.queue.depth", 65));
    start(AcmeBundle.jar());
    assertEquals("Acme eco 8", gantry.devices().getLast().info().name());
    assertFinds("acme.queue.depth is rejected: .* from 1 to 64", health().toString());
  }

  @Test
  public void theReleasesConfigurationHoldsWithAndWithoutItsDrivers() throws Exception {
    Path stored = Checkout.FIXTURES.resolve("released/dev.gantry.cfg");
    Properties file = new Properties();
    try (Reader text = Files.newBufferedReader(stored)) {
      file.load(text);
    }
    Map<String, String> values = new HashMap<>();
    file.stringPropertyNames().forEach(key -> values.put(key, file.getProperty(key)));
    configure(values);
    assertOnlyAbsentBundlesAreWarnedOf();
    for (String driver : List.of("cuda", "amdgpu", "remote")) {
      context.installBundle(Checkout.bundle("gantry-driver-" + driver).toUri().toString());
    }
    assertOnlyAbsentBundlesAreWarnedOf();
    Settings settings = service(context.getBundle(), Settings.class);
    values.forEach(
        (key, value) ->
            assertEquals(value, settings.text(attribute(key).getName()).orElse(""), key));
  }

  @Test
  public void aDamagedDeclarationIsReportedOnceAndHarmsNoOtherBundle() throws Exception {
    List<String> messages = new CopyOnWriteArrayList<>();
    service(context.getBundle(), DeviceRegistry.class)
        .log()
        .redirect((_, message) -> messages.add(message));
    Path jar = scratch("broken");
    Files.delete(jar);
    start(
        AcmeBundle.declaring(
            jar,
            "broken",
            "Gantry-Image-Formats: odd64;magic=xyz",
            "OSGI-INF/metatype/a.xml",
            "<MetaData><OCD id='dev.gantry'>"));
    start(AcmeBundle.jar());
    Path image = Files.writeString(scratch("image"), "ACME code");
    for (int depth = 1; depth <= 2; depth++) {
      configure(Map.of("acme.queue.depth", depth));
      assertEquals("Acme eco 1", gantry.deviceFor(image).info().name());
    }
    assertFalse(attribute("acme.queue.depth").validate("0").isEmpty());
    assertEquals(2, messages.size(), messages::toString);
    assertFinds("bundle broken has a damaged file in OSGI-INF/metatype: ", messages.get(0));
    assertFinds("bundle broken has a damaged Gantry-Image-Formats: .*xyz", messages.get(1));
  }

  private AttributeDefinition attribute(String id) {
    return Stream.of(
            service(context.getBundle(), MetaTypeService.class)
                .getMetaTypeInformation(bundle("dev.gantry.container"))
                .getObjectClassDefinition("dev.gantry", null)
                .getAttributeDefinitions(ObjectClassDefinition.ALL))
        .filter(each -> each.getID().equals(id))
        .findAny()
        .orElseThrow(() -> new AssertionError("nothing declares " + id));
  }

  private static Path scratch(String name) throws Exception {
    Path file = Files.createTempFile(Checkout.ROOT.resolve("itests/target"), name, ".jar");
    file.toFile().deleteOnExit();
    return file;
  }

  private void assertOnlyAbsentBundlesAreWarnedOf() {
    health()
        .forEach(
            entry ->
                assertTrue(
                    entry.getStatus() == Result.Status.OK
                        || entry.getMessage().contains("no installed bundle"),
                    entry::toString));
  }
}
