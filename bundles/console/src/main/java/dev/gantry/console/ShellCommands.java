package dev.gantry.console;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.Ledger;
import dev.gantry.plugins.BundleChanges;
import dev.gantry.plugins.BundleJar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.jar.Attributes;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.Version;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/**
 * The commands of the scope {@code gantry}, for Gogo and for Karaf's shell. They print to the
 * output that the shell has put in place, since Karaf drops a result that a remote command returns.
 */
@Component(
    service = ShellCommands.class,
    property = {
      "osgi.command.scope=gantry",
      "osgi.command.function=devices",
      "osgi.command.function=drivers",
      "osgi.command.function=memory",
      "osgi.command.function=kernels",
      "osgi.command.function=mappings",
      "osgi.command.function=handlers",
      "osgi.command.function=tools",
      "osgi.command.function=tenants",
      "osgi.command.function=workers",
      "osgi.command.function=errors",
      "osgi.command.function=kill",
      "osgi.command.function=drain",
      "osgi.command.function=resume",
      "osgi.command.function=replace"
    })
public final class ShellCommands {
  private static final int DRAIN_SECONDS = 30;
  private static final int POLL_MILLIS = 20;

  private final BundleContext context;
  private final DeviceRegistry registry;
  private final Inventory inventory;

  @Activate
  public ShellCommands(
      BundleContext context, @Reference DeviceRegistry registry, @Reference Inventory inventory) {
    this.context = context;
    this.registry = registry;
    this.inventory = inventory;
  }

  public void devices() {
    System.out.println(inventory.devices());
  }

  public void drivers() {
    System.out.println(inventory.drivers());
  }

  public void memory() {
    System.out.println(inventory.memory());
  }

  public void kernels() {
    System.out.println(inventory.kernels());
  }

  public void mappings() {
    System.out.println(inventory.mappings());
  }

  public void handlers() {
    System.out.println(inventory.handlers());
  }

  public void tools() {
    System.out.println(inventory.tools());
  }

  public void tenants() {
    System.out.println(inventory.tenants().tenants());
  }

  public void workers() {
    System.out.println(inventory.tenants().workers());
  }

  public void errors() {
    System.out.println(inventory.tenants().errors());
  }

  /** Ends the workers of a tenant, or the one with a process id, and so their kernels. */
  public void kill(String target) {
    List<TenantReadings.Running> chosen =
        inventory.tenants().running().stream()
            .filter(
                each ->
                    target.equals(each.tenant().name())
                        || target.equals(Long.toString(each.worker().pid())))
            .toList();
    if (chosen.isEmpty()) {
      boolean inContainer =
          registry.tenants().all().stream()
              .anyMatch(tenant -> tenant.name().equals(target) && !tenant.isIsolated());
      throw new OffloadException(
          ErrorCode.NOT_FOUND,
          Table.printable(
              inContainer
                  ? target
                      + " is not isolated, and a kernel in the container's own process cannot be ended"
                  : "no worker has the tenant or process id '" + target + "'; see gantry:workers"));
    }
    for (TenantReadings.Running each : chosen) {
      each.worker().end("an operator has killed it");
      System.out.println(
          Table.printable("ended the " + each.driverName() + " worker of " + each.tenant().name()));
    }
  }

  public void drain(String target) throws InterruptedException {
    drain(target, DRAIN_SECONDS);
  }

  /** Lets a device, or all of a driver's, take nothing new, and waits until they hold nothing. */
  public void drain(String target, int seconds) throws InterruptedException {
    List<DeviceSlot> slots = slotsOf(target);
    slots.forEach(slot -> slot.setDraining(true));
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
    while (slots.stream().anyMatch(slot -> !slot.holdingsEverywhere().isEmpty())
        && System.nanoTime() - deadline < 0) {
      Thread.sleep(POLL_MILLIS);
    }
    System.out.println(slots.stream().map(this::drainedOrHeld).collect(Collectors.joining("\n")));
  }

  public void resume(String target) {
    List<DeviceSlot> slots = slotsOf(target);
    slots.forEach(slot -> slot.setDraining(false));
    System.out.println(
        slots.stream()
            .map(slot -> slot.info().uid() + " takes work")
            .collect(Collectors.joining("\n")));
  }

  /** Updates the plugin that has a jar's symbolic name, while its devices stay in use. */
  public synchronized void replace(String path) throws BundleException {
    Path jar = Path.of(path);
    Attributes headers = BundleJar.checkedHeaders(jar);
    String name = BundleJar.symbolicName(headers);
    Bundle bundle =
        Stream.of(context.getBundles())
            .filter(each -> name.equals(each.getSymbolicName()) && each.getState() == Bundle.ACTIVE)
            .max(Comparator.comparing(Bundle::getVersion))
            .orElseThrow(
                () ->
                    new OffloadException(
                        ErrorCode.NOT_FOUND, "no running bundle is called " + name));
    int order =
        Version.parseVersion(headers.getValue(Constants.BUNDLE_VERSION))
            .compareTo(bundle.getVersion());
    // Karaf puts a feature's bundle back to its version whenever any feature changes.
    boolean wouldBeUndone = order != 0 && bundle.getLocation().startsWith("mvn:");
    BundleChanges changes = new BundleChanges(context, registry.changes());
    try {
      if (wouldBeUndone && order > 0 && registry.changes().isInCharge(bundle.getBundleId())) {
        bundle = changes.installBeside(bundle, Files.readAllBytes(jar));
        wouldBeUndone = false;
      } else {
        changes.update(bundle, Files.readAllBytes(jar));
      }
    } catch (IOException failure) {
      throw new OffloadException(ErrorCode.HOST_IO, "cannot read " + jar, failure);
    }
    System.out.println("updated " + name + " to " + bundle.getVersion());
    if (wouldBeUndone) {
      System.out.println(
          "if a feature has it, the next change of features undoes this; change that feature too");
    }
  }

  private String drainedOrHeld(DeviceSlot slot) {
    String held = slot.holdingsEverywhere();
    String owners =
        inventory.holdings().stream()
            .filter(holding -> holding.slot().equals(slot))
            .map(Ledger.Holding::owner)
            .collect(Collectors.joining(", "));
    return Table.printable(
        slot.info().uid()
            + (held.isEmpty() ? " is drained" : " takes nothing new, and still holds " + held)
            + (owners.isEmpty() ? "" : "; its memory is held by " + owners));
  }

  private List<DeviceSlot> slotsOf(String target) {
    List<DeviceSlot> slots =
        registry.slots().stream()
            .filter(
                slot ->
                    List.of(Integer.toString(slot.number()), slot.info().uid(), slot.driverName())
                        .contains(target))
            .toList();
    if (slots.isEmpty()) {
      throw new OffloadException(
          ErrorCode.NOT_FOUND,
          "no device has the number, name or driver '"
              + Table.printable(target)
              + "'; see gantry:devices");
    }
    return slots;
  }
}
