package com.example.census;

import dev.gantry.spi.tool.Ending;
import dev.gantry.spi.tool.Image;
import dev.gantry.spi.tool.Reports;
import dev.gantry.spi.tool.Submit;
import dev.gantry.spi.tool.Target;
import dev.gantry.spi.tool.Tool;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Tells, for each target region, how much of its time went to anything but its kernel. */
@Component
public final class CensusTool implements Tool {
  private final Reports reports;
  private final Map<String, LongSummaryStatistics> overheads = new TreeMap<>();

  @Activate
  public CensusTool(@Reference Reports reports) {
    this.reports = reports;
  }

  @Override
  public void deviceLoad(Image image) {
    reports.print("census", "device " + image.device().number() + " has " + image.path());
  }

  @Override
  public void submitEnd(Submit kernel) {
    kernel.target().ifPresent(region -> region.setData(kernel.endNanos() - kernel.startNanos()));
  }

  @Override
  public synchronized void targetEnd(Target region) {
    if (region.kind() == Target.Kind.REGION) {
      // A region that has failed may not have reached its kernel.
      long kernelNanos = region.data() instanceof Long nanos ? nanos : 0;
      overheads
          .computeIfAbsent(region.position().toString(), _ -> new LongSummaryStatistics())
          .accept(region.endNanos() - region.startNanos() - kernelNanos);
    }
  }

  @Override
  public synchronized void finish(Ending ending) {
    overheads.forEach(
        (place, nanos) ->
            reports.print(
                "census",
                "%s ran %d times, with %s outside its kernel"
                    .formatted(place, nanos.getCount(), reports.time(nanos.getSum()))));
  }
}
