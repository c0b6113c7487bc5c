package dev.gantry.console;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import java.io.IOException;
import javax.servlet.Servlet;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Serves Prometheus through the container's HTTP whiteboard, if it has one. */
@Component(
    service = Servlet.class,
    property = "osgi.http.whiteboard.servlet.pattern=/gantry/metrics")
public final class MetricsServlet extends HttpServlet {
  private static final long serialVersionUID = 1;

  private final transient Inventory inventory;

  @Activate
  public MetricsServlet(@Reference Inventory inventory) {
    this.inventory = inventory;
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    PrometheusTextFormatWriter writer = PrometheusTextFormatWriter.create();
    response.setContentType(writer.getContentType());
    writer.write(response.getOutputStream(), Metrics.of(inventory));
  }
}
