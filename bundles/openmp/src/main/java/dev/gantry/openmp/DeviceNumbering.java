package dev.gantry.openmp;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.DriverRoster;
import dev.gantry.core.tenant.Tenant;
import dev.gantry.image.Images;
import dev.gantry.openmp.binary.Binaries;
import dev.gantry.openmp.binary.Binary;
import dev.gantry.spi.DeviceImage;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The devices of this program. OpenMP gives the host the number after the last device, so the
 * choice is made once: those that can run some image that is registered by then, GPUs first, and
 * other ranks' after all of its own.
 */
final class DeviceNumbering {
  private static final String ATTACH_ALWAYS = "LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS";
  private static final String THIS_MACHINE = "x86_64";

  final TargetDevice[] devices;

  /** Why there are no devices; empty if there are some. */
  final String whyNone;

  DeviceNumbering(DeviceRegistry registry, Binaries binaries, @Nullable Tenant tenant) {
    List<DeviceSlot> chosen = new ArrayList<>();
    boolean hasStandIn = false;

    for (DeviceSlot shared : candidates(registry, binaries)) {
      DeviceSlot slot = tenant == null ? shared : tenant.slotFor(shared);
      if (suits(slot, binaries)) {
        int place = chosen.size();
        while (place > 0 && groupOf(chosen.get(place - 1)) > groupOf(slot)) {
          place--;
        }
        chosen.add(place, slot);
        hasStandIn |= slot.standsInForHost();
      }
    }
    if (hasStandIn) {
      chosen.removeIf(slot -> slot.hasHostMemory() && !slot.standsInForHost());
    }
    boolean attachesAlways = registry.settings().flag(ATTACH_ALWAYS, false);
    devices = new TargetDevice[chosen.size()];
    for (int number = 0; number < devices.length; number++) {
      devices[number] =
          new TargetDevice(
              number,
              devices.length,
              chosen.get(number),
              binaries,
              registry,
              tenant,
              attachesAlways);
    }
    whyNone =
        chosen.isEmpty() ? explain(registry, binaries, tenant != null && tenant.isIsolated()) : "";
  }

  /**
   * Throws for a binary whose code is all for other processors that no driver runs. It was built
   * for another machine, whereas code for an absent accelerator falls back to the host.
   */
  static void refuseForeignProcessor(DeviceRegistry registry, Binary binary) {
    for (DeviceImage image : binary.images()) {
      if (image.triple().startsWith(THIS_MACHINE) || !Images.isForProcessor(image)) {
        return;
      }
    }
    if (!binary.images().isEmpty() && !hasDriver(registry, binary)) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          binary.path()
              + ": the device image has the wrong architecture: it is for "
              + binary.targets()
              + ", and this machine is "
              + THIS_MACHINE);
    }
  }

  /** A driver that names no targets shows them only by accepting an image. */
  private static boolean hasDriver(DeviceRegistry registry, Binary binary) {
    List<String> triples = binary.images().stream().map(DeviceImage::triple).toList();
    return triples.stream().anyMatch(registry::isClaimed)
        || registry.slotsFor(triples).stream().anyMatch(slot -> binary.imageFor(slot) != null);
  }

  private static int groupOf(DeviceSlot slot) {
    return (slot.isRemote() ? 2 : 0) + (slot.info().kind() == DeviceInfo.Kind.GPU ? 0 : 1);
  }

  private static List<DeviceSlot> candidates(DeviceRegistry registry, Binaries binaries) {
    List<String> triples = new ArrayList<>();
    for (Binary binary : binaries.all()) {
      for (DeviceImage image : binary.images()) {
        if (!Images.hasTriple(image)) {
          return registry.slotsFor(List.of());
        }
        triples.add(image.triple());
      }
    }
    return registry.slotsFor(triples);
  }

  private static boolean suits(DeviceSlot slot, Binaries binaries) {
    if (slot.shared().isVacant()
        || (binaries.requiresSharedMemory() && !slot.info().sharesHostMemory())) {
      return false;
    }
    for (Binary binary : binaries.all()) {
      if (binary.imageFor(slot) != null) {
        return true;
      }
    }
    return binaries.all().length == 0;
  }

  private static String explain(DeviceRegistry registry, Binaries binaries, boolean isolated) {
    StringJoiner reasons = new StringJoiner("; ");
    for (Binary binary : binaries.all()) {
      reasons.add(binary.path() + " has code for " + binary.targets());
    }
    if (binaries.requiresSharedMemory()) {
      reasons.add(
          "it requires unified_shared_memory" + (isolated ? ", which isolation rules out" : ""));
    }
    Set<String> present = new TreeSet<>();
    for (DeviceSlot slot : registry.slots()) {
      present.add(slot.info().target());
    }
    if (!present.isEmpty()) {
      reasons.add("the devices here are " + String.join(", ", present));
    }
    if (registry.drivers().isEmpty()) {
      reasons.add("no driver bundle is installed");
    }
    for (DriverRoster.DriverStatus driver : registry.drivers()) {
      OffloadException failure = driver.failure();
      if (failure != null) {
        reasons.add("the " + driver.name() + " driver has no devices: " + failure.getMessage());
      }
    }
    return "no device can run this program (" + reasons + ")";
  }
}
