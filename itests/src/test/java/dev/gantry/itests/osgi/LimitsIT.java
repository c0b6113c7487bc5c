package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.api.Device;
import dev.gantry.api.Queue;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Quotas of pinned memory and queues, and limits that cannot be read. */
public class LimitsIT extends TenantTestBase {
  @Test
  public void pinnedMemoryAndQueuesAreLimitedAndShown() throws Exception {
    configure(Map.of(QUOTA, "1M", "gantry.bundle.queues", "com.example.few=2"));
    Device few = firstDeviceOf(client("com.example.few"));
    few.allocate(MemoryKind.PINNED, 1 << 19);
    few.allocate(1 << 18);
    assertFinds(
        "^com.example.few +host-0 +2 +768.0 KiB +1.0 MiB +512.0 KiB$", shell("gantry:memory"));
    fails(ErrorCode.OUT_OF_RESOURCES, () -> few.allocate(MemoryKind.PINNED, 1 << 19));
    Queue first = few.newQueue();
    few.newQueue();
    assertEquals(
        "com.example.few cannot have more than 2 queues on a device (GANTRY_BUNDLE_QUEUES)",
        fails(ErrorCode.OUT_OF_RESOURCES, few::newQueue));
    first.close();
    few.newQueue();

    Device usual = firstDeviceOf(client("com.example.usual"));
    IntStream.range(0, 256).forEach(_ -> usual.newQueue());
    fails(ErrorCode.OUT_OF_RESOURCES, usual::newQueue);
  }

  @Test
  public void aQuotaThatCannotBeReadRefusesAllAndSaysWhy() throws Exception {
    Map<Map<String, String>, String> causes =
        Map.of(
            Map.of(QUOTA, "64M, a=lots"), "is '64M, a=lots', but must be a list",
            Map.of("gantry.bundle.qouta", "64M"),
                "gantry.bundle.qouta is rejected: there is no such setting",
            Map.of("gantry.quota", "64M"), "gantry.quota is rejected",
            Map.of(QUOTA + ".alpha", "64M"), "quota.alpha is rejected",
            Map.of(QUOTA, "a=1G,", "b", "64M"), "it breaks off, and b is no setting",
            Map.of("\u00ff\u00feg\0a\0n\0", "\0"), "UTF-16");
    for (Map.Entry<Map<String, String>, String> cause : causes.entrySet()) {
      configure(cause.getKey());
      String refusal = fails(ErrorCode.INVALID_VALUE, () -> device(0).allocate(8));
      assertFinds("^the limit GANTRY_BUNDLE_QUOTA cannot be read: .*" + cause.getValue(), refusal);
      assertFinds("WARN .*" + cause.getValue(), health().toString());
    }
    configure(Map.of());
    assertEquals(1, word(words(device(0), 1)));
  }

  @Test
  public void aSlipKeepsTheQuotaThatWasInForce() throws Exception {
    configure(Map.of(QUOTA, "1K"));
    configure(Map.of("gantry.bundles.quota", "1G"));
    device(0).allocate(1024);
    fails(ErrorCode.OUT_OF_RESOURCES, () -> device(0).allocate(1));
  }

  /** FileInstall passes these on as it has read them. */
  @Test
  public void marksAndHardSpacesChangeNothing() throws Exception {
    for (Map<String, String> saved :
        List.of(
            Map.of("\uFEFF" + QUOTA, "1K"),
            Map.of("\u00EF\u00BB\u00BF" + QUOTA, "1\u00C2\u00A0K "),
            Map.of("\u00EF\u00BB\u00BF#", "A comment", QUOTA + "\u00A0", "1K"))) {
      configure(Map.of());
      configure(saved);
      assertFinds(
          "its quota is 1024", fails(ErrorCode.OUT_OF_RESOURCES, () -> device(0).allocate(1025)));
      assertTrue(health().isOk(), health()::toString);
    }
  }

  @Test
  public void anEntryThatMatchesNoBundleWarnsUntilOneComes() throws Exception {
    client("alpha");
    configure(Map.of(QUOTA, "Alpha=256M"));
    assertFinds(
        "WARN GANTRY_BUNDLE_QUOTA has an entry for Alpha, which is no installed bundle's",
        health().toString());
    client("Alpha");
    assertTrue(health().isOk(), health()::toString);
  }

  @Test
  public void whereIsolationCannotBeReadAllAreIsolatedAndWithoutATimeoutNoneRuns()
      throws Exception {
    configure(Map.of("gantry.isolate", "on", TIMEOUT, "30s"));
    Device device = firstDeviceOf(client("com.example.any"));
    assertEquals(1, device.info().property(DeviceProperty.ISOLATED));
    assertFinds(
        "GANTRY_KERNEL_TIMEOUT is '30s'", fails(ErrorCode.INVALID_VALUE, () -> device.allocate(8)));
  }
}
