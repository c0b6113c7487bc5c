package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.Priority;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.queue.PatternFill;
import dev.gantry.core.queue.WorkQueue;
import dev.gantry.core.transfer.Copy;
import dev.gantry.itests.doubles.DriverDouble;
import dev.gantry.openmp.OpenMpRuntime;
import dev.gantry.spi.Driver;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.inject.Inject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;

/** Drivers as services in a real Felix. */
@ExtendWith(InFramework.class)
public class DriverLifecycleIT {
  @Inject BundleContext context;

  @Test
  public void everyBundleIsActiveInItsOwnClassLoader() {
    for (String name : List.of("spi", "image", "core", "openmp", "abi", "api", "driver.host")) {
      assertEquals(Bundle.ACTIVE, bundle(name).getState(), name);
    }
    assertNotSame(Driver.class.getClassLoader(), DeviceRegistry.class.getClassLoader());
    assertEquals(4, service(OpenMpRuntime.class).deviceCount());
  }

  @Test
  public void withoutTheHostBundleThereAreNoDevices() throws BundleException {
    bundle("driver.host").uninstall();
    assertEquals(List.of(), service(DeviceRegistry.class).slots());
    assertEquals(0, service(OpenMpRuntime.class).deviceCount());
  }

  @Test
  public void coreRunsWithoutAnyFrontEnd() throws BundleException {
    bundle("abi").uninstall();
    bundle("openmp").uninstall();
    DeviceSlot slot = service(DeviceRegistry.class).slots().getLast();
    OpenDevice device = slot.enter();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment host = arena.allocateFrom(ValueLayout.JAVA_BYTE, new byte[] {1, 2, 3, 4});
      long address = device.allocations().allocate(MemoryKind.DEVICE, 8);
      WorkQueue queue = slot.queues().newQueue(Priority.NORMAL);
      new Copy(slot, address, null, host.address(), 4).submitTo(queue, slot);
      new Copy(slot, address + 4, slot, address, 4).submitTo(queue, slot);
      PatternFill.submit(queue, address + 5, new byte[] {9}, 2);
      new Copy(null, host.address(), slot, address + 4, 4).submitTo(queue, slot);
      queue.finish();
      assertArrayEquals(new byte[] {1, 9, 9, 4}, host.toArray(ValueLayout.JAVA_BYTE));
    } finally {
      slot.leave();
    }
  }

  @Test
  public void aStoppedDriversDevicesKeepTheirNumbersAndFailClearly() throws BundleException {
    OpenMpRuntime runtime = service(OpenMpRuntime.class);
    runtime.memory().allocate(1, MemoryKind.DEVICE, 8);
    bundle("driver.host").stop();
    assertEquals(4, runtime.deviceCount());
    OffloadException failure =
        assertThrows(
            OffloadException.class, () -> runtime.memory().allocate(1, MemoryKind.DEVICE, 8));
    assertEquals("host-1 is lost: the host driver was stopped", failure.getMessage());
  }

  @Test
  public void anIdleDeviceIsReleasedWhenItsDriverGoes() {
    DriverDouble driver = new DriverDouble();
    ServiceRegistration<Driver> registration = register(driver);
    DeviceSlot slot = slotOfDouble();
    slot.enter().allocations().allocate(MemoryKind.DEVICE, 100);
    slot.leave();
    registration.unregister();
    assertEquals(0, driver.liveAllocations());
  }

  @Test
  public void memoryOutlivesACallThatIsInsideAStoppedDriver() {
    DriverDouble driver = new DriverDouble();
    ServiceRegistration<Driver> registration = register(driver);
    DeviceSlot slot = slotOfDouble();
    slot.enter().allocations().allocate(MemoryKind.DEVICE, 100);
    registration.unregister();
    assertEquals(1, driver.liveAllocations());
    slot.leave();
    assertThrows(OffloadException.class, slot::enter);
  }

  private ServiceRegistration<Driver> register(Driver driver) {
    return context.registerService(
        Driver.class, driver, FrameworkUtil.asDictionary(Map.of(Driver.NAME, "double")));
  }

  private DeviceSlot slotOfDouble() {
    return service(DeviceRegistry.class).slots().stream()
        .filter(slot -> slot.driverName().equals("double"))
        .findAny()
        .orElseThrow();
  }

  private <T> T service(Class<T> type) {
    return context.getService(context.getServiceReference(type));
  }

  private Bundle bundle(String name) {
    return Stream.of(context.getBundles())
        .filter(bundle -> ("dev.gantry." + name).equals(bundle.getSymbolicName()))
        .findAny()
        .orElseThrow();
  }
}
