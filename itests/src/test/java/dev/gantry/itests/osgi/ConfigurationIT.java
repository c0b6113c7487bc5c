package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.api.Buffer;
import dev.gantry.api.Device;
import dev.gantry.api.Gantry;
import dev.gantry.api.Mapping;
import dev.gantry.spi.log.Log;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.service.log.LogLevel;
import org.osgi.service.log.LogReaderService;
import org.osgi.service.metatype.AttributeDefinition;
import org.osgi.service.metatype.MetaTypeService;
import org.osgi.service.metatype.ObjectClassDefinition;

/** Configuration Admin, Metatype, the Log Service, and the quota. */
public class ConfigurationIT extends ContainerTestBase {
  private static final String QUOTA = "gantry.bundle.quota";

  @Test
  public void aBundleAtItsQuotaIsRefusedAndOthersCarryOn() throws Exception {
    Buffer earlier = words(device(0), 5);
    configure(Map.of(QUOTA, "1M, com.example.big = 4 MiB"));
    Bundle small = client("com.example.small");
    Device limited = service(small, Gantry.class).devices().getFirst();
    Buffer most = limited.allocate(1_000_000);
    assertEquals(
        "com.example.small cannot have 50000 more bytes on host-0: it has 1000000, and its quota is 1048576 (GANTRY_BUNDLE_QUOTA)",
        fails(ErrorCode.OUT_OF_RESOURCES, () -> limited.allocate(MemoryKind.SHARED, 50_000)));
    BundleContext own = small.getBundleContext();
    Device secondView =
        own.getServiceObjects(own.getServiceReference(Gantry.class))
            .getService()
            .devices()
            .getFirst();
    fails(
        ErrorCode.OUT_OF_RESOURCES,
        () -> secondView.map(MemorySegment.ofArray(new byte[50_000]), Mapping.Type.TO));
    fails(ErrorCode.OUT_OF_RESOURCES, () -> limited.allocate(MemoryKind.PINNED, 50_000));
    service(client("com.example.big"), Gantry.class).devices().getFirst().allocate(4 << 20);
    assertFinds(
        "big +host-0 +1 +4.0 MiB +4.0 MiB.*\n.*small +host-0 +1 +976.6 KiB +1.0 MiB",
        shell("gantry:memory"));
    most.close();
    limited.allocate(1 << 20);
    assertEquals(5, word(earlier));
  }

  @Test
  public void aBadValueIsRejectedByNameAndTheOldOneStays() throws Exception {
    List<String> warnings = new CopyOnWriteArrayList<>();
    service(context.getBundle(), LogReaderService.class)
        .addLogListener(
            entry -> {
              if (entry.getLogLevel() == LogLevel.WARN
                  && entry.getLoggerName().equals("dev.gantry")) {
                warnings.add(entry.getMessage());
              }
            });
    configure(Map.of(QUOTA, "64k"));
    configure(
        Map.of(
            QUOTA,
            "{} lots",
            "gantry.host.devcies",
            2,
            "GANTRY_CHECK",
            " On ",
            "gantry.host.devices",
            65));
    await(() -> warnings.size() == 3);
    String all = warnings.stream().sorted().collect(Collectors.joining("\n"));
    assertFinds(
        "quota is rejected: GANTRY_BUNDLE_QUOTA is '\\{} lots', but must be .*; it stays '64k'$",
        all);
    assertFinds("devcies is rejected: there is no such setting$", all);
    assertFinds("GANTRY_HOST_DEVICES is '65', but must be a whole number from 0 to 64$", all);
    assertFinds("WARN [^,]*devcies is rejected", health().toString());
    fails(ErrorCode.OUT_OF_RESOURCES, () -> device(0).allocate(65_537));
    await(() -> shell("gantry:tools").contains("dev.gantry.tool.check"));
    configure(Map.of(QUOTA, ""));
    device(0).allocate(65_537);
    assertTrue(health().isOk());
    await(() -> shell("gantry:tools").lines().count() == 1);
  }

  @Test
  public void aPluginsLogNamesItAndGoesToTheLogService() throws Exception {
    List<String> lines = new CopyOnWriteArrayList<>();
    service(context.getBundle(), LogReaderService.class)
        .addLogListener(
            entry -> {
              if (entry.getLoggerName().equals("dev.gantry")) {
                lines.add(entry.getLogLevel() + " " + entry.getMessage());
              }
            });
    Log log = service(client("com.example.chatty"), Log.class);
    assertFalse(log.isDebugEnabled());
    configure(Map.of("libomptarget.debug", "Plugin"));
    assertTrue(log.isDebugEnabled());
    log.warning("{} stays text");
    await(() -> !lines.isEmpty());
    assertEquals(List.of("WARN gantry: warning: com.example.chatty: {} stays text"), lines);
  }

  @Test
  public void aDriverReadsItsSettingWhenItStarts() throws Exception {
    configure(Map.of("gantry.host.devices", 6));
    driver("host").stop();
    driver("host").start();
    assertEquals(6, gantry.devices().size());
  }

  @Test
  public void metatypeHasTheSettingsOfTheInstalledBundles() throws Exception {
    AttributeDefinition[] attributes =
        service(context.getBundle(), MetaTypeService.class)
            .getMetaTypeInformation(bundle("dev.gantry.container"))
            .getObjectClassDefinition("dev.gantry", null)
            .getAttributeDefinitions(ObjectClassDefinition.ALL);
    List<String> names = Stream.of(attributes).map(AttributeDefinition::getName).toList();
    assertTrue(names.containsAll(List.of("GANTRY_HOST_DEVICES", "OMP_NUM_TEAMS", "GANTRY_CHECK")));
    assertFalse(names.contains("OMPX_APU_MAPS"));
    AttributeDefinition quota =
        Stream.of(attributes).filter(each -> each.getID().equals(QUOTA)).findAny().orElseThrow();
    for (String good : List.of("", "2g", " 64 MB , a.b=none,", "a=0")) {
      assertEquals("", quota.validate(good));
    }
    for (String bad : List.of("-1", "1M, 2M", "a=", "=1M", "a=1M, a=2M", "a b=1M", "1.5G")) {
      assertFinds("^GANTRY_BUNDLE_QUOTA is ", quota.validate(bad));
    }
  }
}
