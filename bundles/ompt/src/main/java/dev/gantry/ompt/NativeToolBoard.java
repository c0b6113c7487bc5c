package dev.gantry.ompt;

import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.events.Events;
import dev.gantry.core.events.NativeTools;
import dev.gantry.spi.ffi.NativeFunction;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.SynchronousBundleListener;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Attaches libomp's C tool, and the C tool of each bundle for as long as that is active. */
@Component(service = NativeTools.class, immediate = true)
public final class NativeToolBoard implements NativeTools, SynchronousBundleListener {
  private final DeviceRegistry registry;
  private final Events events;
  private final @Nullable NativeFunction programCall;
  private final Map<Long, PackedTool> packed = new ConcurrentHashMap<>();
  private volatile @Nullable AttachedTool ofLibomp;

  @Activate
  public NativeToolBoard(BundleContext context, @Reference DeviceRegistry registry) {
    this.registry = registry;
    events = registry.events();
    programCall = Host.programCall(context);
    context.addBundleListener(this);
    for (Bundle bundle : context.getBundles()) {
      if (bundle.getState() == Bundle.ACTIVE) {
        add(bundle);
      }
    }
  }

  @Override
  public void connect(long source) {
    Bridge bridge;
    try {
      bridge = new Bridge(programCall);
    } catch (OffloadException failure) {
      registry.log().warning("the OMPT tool gets no device events: " + failure.getMessage());
      return;
    }
    bridge.follow(source);
    NativeTool tool = new NativeTool(bridge, events.programStart(), false);
    AttachedTool listener = new AttachedTool(tool, "the native OMPT tool", events, registry.log());
    ofLibomp = listener;
    events.attach(listener);
  }

  @Override
  public void end() {
    AttachedTool listener = ofLibomp;
    if (listener != null) {
      events.end(listener::equals);
    }
  }

  @Override
  public Optional<String> failureOf(long bundleId) {
    return Optional.ofNullable(packed.get(bundleId)).flatMap(PackedTool::failure);
  }

  @Override
  public void bundleChanged(BundleEvent event) {
    if (event.getType() == BundleEvent.STARTED) {
      add(event.getBundle());
    } else if (event.getType() == BundleEvent.STOPPING) {
      remove(event.getBundle().getBundleId());
    }
  }

  @Deactivate
  void stop(BundleContext context) {
    context.removeBundleListener(this);
    packed.keySet().forEach(this::remove);
  }

  private void add(Bundle bundle) {
    String entry = bundle.getHeaders("").get(ToolLibrary.HEADER);
    if (entry == null
        || registry.settings().text("OMP_TOOL").orElse("").equalsIgnoreCase("disabled")) {
      return;
    }
    PackedTool tool = new PackedTool(bundle, registry, programCall);
    if (packed.putIfAbsent(bundle.getBundleId(), tool) == null) {
      tool.load(entry.strip());
      // Another thread may have stopped it since this component listed the bundles.
      if (bundle.getState() != Bundle.ACTIVE) {
        remove(bundle.getBundleId());
      }
    }
  }

  private void remove(long bundleId) {
    PackedTool tool = packed.remove(bundleId);
    if (tool != null) {
      tool.stop();
    }
  }
}
