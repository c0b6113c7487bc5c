package dev.gantry.console;

import dev.gantry.core.observe.Meter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.servlet.Servlet;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.felix.utils.json.JSONWriter;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** The Web Console's page, and the data that it polls. Both are behind that console's login. */
@Component(
    service = Servlet.class,
    property = {
      "felix.webconsole.label=gantry",
      "felix.webconsole.title=Gantry",
      "felix.webconsole.category=Main"
    })
public final class Page extends HttpServlet {
  private static final long serialVersionUID = 1;

  private final transient Inventory inventory;
  private final transient Health health;

  @Activate
  public Page(@Reference Inventory inventory, @Reference Health health) {
    this.health = health;
    this.inventory = inventory;
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    // The console puts its frame around anything but a path with this ending.
    if (request.getRequestURI().endsWith(".json")) {
      response.setContentType("application/json;charset=UTF-8");
      response.setHeader("Cache-Control", "no-store");
      writeData(new JSONWriter(response.getWriter()));
      return;
    }
    try (InputStream page = Objects.requireNonNull(Page.class.getResourceAsStream("page.html"))) {
      response.getWriter().write(new String(page.readAllBytes(), StandardCharsets.UTF_8));
    }
  }

  private void writeData(JSONWriter json) throws IOException {
    List<Meter> meters =
        inventory.readings().stream().flatMap(device -> device.meter().stream()).toList();
    json.object();
    json.key("millis").value(TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
    json.key("launches").value(meters.stream().mapToLong(Meter::launches).sum());
    json.key("bytes")
        .value(
            meters.stream()
                .flatMapToLong(meter -> Stream.of(Meter.Way.values()).mapToLong(meter::bytes))
                .sum());
    json.key("health");
    health.table().write(json);
    TenantReadings tenants = inventory.tenants();
    json.key("tables").array();
    for (Table table :
        List.of(
            tenants.errors(),
            tenants.tenants(),
            tenants.workers(),
            inventory.devices(),
            inventory.memory(),
            inventory.kernels(),
            inventory.plugins())) {
      table.write(json);
    }
    json.endArray().endObject().flush();
  }
}
