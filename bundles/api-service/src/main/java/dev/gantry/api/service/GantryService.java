package dev.gantry.api.service;

import dev.gantry.DeviceInfo;
import dev.gantry.api.Device;
import dev.gantry.api.Gantry;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.Embedding;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.ImageFormats;
import dev.gantry.core.tenant.Tenant;
import dev.gantry.spi.DeviceImage;
import java.lang.foreign.MemorySegment;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import org.osgi.service.component.ComponentContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;

/** Each consumer gets its own instance, and what it leaves open is released when it goes. */
@Component(scope = ServiceScope.PROTOTYPE)
public final class GantryService implements Gantry {
  private final DeviceRegistry registry;
  private final Tenant tenant;
  private final AtomicBoolean released = new AtomicBoolean();
  private final Lifetime lifetime = new Lifetime("this Gantry");
  private final Map<DeviceSlot, DeviceView> views = new HashMap<>();

  @Activate
  public GantryService(ComponentContext context, @Reference DeviceRegistry registry) {
    this.registry = registry;
    tenant = registry.tenants().admit(context.getUsingBundle(), context.getBundleContext());
    Embedding.showOutputByLine(context.getBundleContext());
    registry.events().programStart().begin();
  }

  @Override
  public synchronized List<Device> devices() {
    lifetime.requireOpen();
    views.values().removeIf(view -> !view.lifetime.isOpen());
    return registry.slots().stream()
        .filter(slot -> !slot.isVacant() && !slot.isDraining())
        .<Device>map(
            slot ->
                views.computeIfAbsent(
                    slot,
                    _ -> new DeviceView(tenant.slotFor(slot), registry.events(), tenant, lifetime)))
        .toList();
  }

  @Override
  public Device deviceFor(Path image) {
    return bestFor(ImageSource.of(image));
  }

  @Override
  public Device deviceFor(URL image) {
    return bestFor(ImageSource.of(image));
  }

  @Override
  public Device deviceFor(MemorySegment image) {
    return bestFor(new ImageSource("", image));
  }

  private Device bestFor(ImageSource source) {
    List<Device> devices = new ArrayList<>(devices());
    devices.sort(Comparator.comparing(device -> device.info().kind() == DeviceInfo.Kind.CPU));
    return source.read(registry.formats(), images -> firstFor(devices, images));
  }

  private static Device firstFor(List<Device> devices, List<DeviceImage> images) {
    Set<String> targets = new TreeSet<>();
    for (Device device : devices) {
      if (images.stream().anyMatch(((DeviceView) device).slot::accepts)) {
        return device;
      }
      targets.add(device.info().target());
    }
    throw ImageFormats.misfit(images, "the devices here run " + targets);
  }

  @Override
  public void close() {
    try {
      lifetime.close();
    } finally {
      if (!released.getAndSet(true)) {
        tenant.release();
      }
    }
  }

  /** The framework is waiting, so this does not wait for long. */
  @Deactivate
  void stop() {
    if (!released.getAndSet(true)) {
      tenant.stop(lifetime::close);
    }
  }
}
