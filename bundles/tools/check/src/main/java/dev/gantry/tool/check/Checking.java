package dev.gantry.tool.check;

import dev.gantry.OffloadException;
import dev.gantry.spi.Settings;
import dev.gantry.spi.tool.Reports;
import dev.gantry.spi.tool.Tool;
import java.util.ArrayList;
import java.util.List;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Offers the checkers while a setting asks for them. */
@Component(immediate = true)
public final class Checking {
  static final String NAME = "check";

  private final BundleContext context;
  private final Reports reports;
  private final List<ServiceRegistration<Tool>> offers = new ArrayList<>();

  @Activate
  public Checking(BundleContext context, @Reference Reports reports) {
    this.context = context;
    this.reports = reports;
  }

  @Reference(updated = "follow")
  synchronized void follow(Settings settings) {
    try {
      if (!settings.flag("GANTRY_CHECK", false)) {
        stop();
      } else if (offers.isEmpty()) {
        start();
      }
    } catch (OffloadException badSetting) {
      reports.print(NAME, badSetting.getMessage());
    }
  }

  @Deactivate
  synchronized void stop() {
    offers.forEach(ServiceRegistration::unregister);
    offers.clear();
  }

  private void start() {
    Findings findings = new Findings(reports);
    // They finish in this order, so the report comes last.
    for (Tool tool :
        List.of(
            new ContentCheck(findings),
            new BoundsCheck(findings),
            new WasteCheck(findings),
            findings)) {
      offers.add(context.registerService(Tool.class, tool, null));
    }
  }
}
