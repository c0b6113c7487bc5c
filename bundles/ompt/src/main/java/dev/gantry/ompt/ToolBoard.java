package dev.gantry.ompt;

import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.events.Events;
import dev.gantry.core.observe.Log;
import dev.gantry.spi.tool.Tool;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** Attaches every {@link Tool} service for as long as it is there. */
@Component(immediate = true)
public final class ToolBoard {
  private final Events events;
  private final Log log;
  private final Map<ServiceReference<Tool>, AttachedTool> attached = new ConcurrentHashMap<>();

  @Activate
  public ToolBoard(@Reference DeviceRegistry registry) {
    events = registry.events();
    log = registry.log();
  }

  @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
  public void addTool(Tool tool, ServiceReference<Tool> reference) {
    AttachedTool listener =
        new AttachedTool(tool, "the tool " + tool.getClass().getName(), events, log);
    attached.put(reference, listener);
    events.attach(listener);
  }

  /** It returns once the tool's callbacks have, so that the tool is not deactivated under one. */
  public void removeTool(ServiceReference<Tool> reference) {
    AttachedTool listener = attached.remove(reference);
    if (listener != null) {
      events.detach(listener);
    }
  }
}
