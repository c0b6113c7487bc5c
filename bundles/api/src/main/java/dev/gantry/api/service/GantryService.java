package dev.gantry.api.service;

import dev.gantry.api.Device;
import dev.gantry.api.Gantry;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.DeviceSlot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;

/** Each consumer gets its own instance, and what it leaves open is released when it goes. */
@Component(scope = ServiceScope.PROTOTYPE)
public final class GantryService implements Gantry {
  private final DeviceRegistry registry;
  private final Lifetime lifetime = new Lifetime("this Gantry", null, () -> {});
  private final Map<DeviceSlot, DeviceView> views = new HashMap<>();

  @Activate
  public GantryService(@Reference DeviceRegistry registry) {
    this.registry = registry;
  }

  @Override
  public synchronized List<Device> devices() {
    lifetime.requireOpen();
    views.values().removeIf(view -> !view.lifetime.isOpen());
    return registry.slots().stream()
        .filter(slot -> !slot.isVacant())
        .<Device>map(slot -> views.computeIfAbsent(slot, _ -> new DeviceView(slot, lifetime)))
        .toList();
  }

  @Deactivate
  @Override
  public void close() {
    lifetime.close();
  }
}
