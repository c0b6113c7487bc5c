package dev.gantry.driver.remote;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.lending.client.Cluster;
import dev.gantry.lending.client.Loan;
import dev.gantry.lending.wire.Offer;
import dev.gantry.mpi.MpiAbi;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import dev.gantry.spi.ffi.NativeFunction;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Offers the devices that the serving ranks of this process's MPI job lend. */
@Component(property = {Driver.NAME + "=" + RemoteDriver.REMOTE, "service.ranking:Integer=-1000"})
public final class RemoteDriver implements Driver {
  public static final String REMOTE = "remote";

  private static final String ENABLED = "GANTRY_REMOTE";

  /**
   * {@code gantry run} puts its process id here under mpiexec, so the program's children stay out.
   */
  private static final String RANK_PROCESS = "GANTRY_RANK_PROCESS";

  private final Settings settings;
  private final BundleContext context;
  private final Set<String> declaredFormats = ConcurrentHashMap.newKeySet();
  private volatile @Nullable Cluster cluster;

  @Activate
  public RemoteDriver(BundleContext context, @Reference Settings settings) {
    this.settings = settings;
    this.context = context;
  }

  @Override
  public List<DeviceInfo> devices() {
    List<DeviceInfo> devices = joined().loans().stream().map(Loan::info).toList();
    if (devices.isEmpty()) {
      throw new OffloadException(ErrorCode.NOT_FOUND, "no rank of this job lends a device");
    }
    joined().loans().forEach(loan -> declareFormats(loan.offer()));
    return devices;
  }

  /** Lets the runtime recognise a server's images, whose driver this process may lack. */
  private void declareFormats(Offer offer) {
    if (!offer.formats().isEmpty() && declaredFormats.add(offer.formats())) {
      context.registerService(
          String.class,
          "of a server's " + offer.driverName() + " driver",
          FrameworkUtil.asDictionary(Map.of(Offer.FORMATS, offer.formats())));
    }
  }

  @Override
  public boolean accepts(DeviceInfo device, DeviceImage image) {
    return joined().accepts(device, image);
  }

  @Override
  public Device open(DeviceInfo device) {
    return joined().open(device);
  }

  @Deactivate
  @Override
  public void programEnds() {
    Cluster current = cluster;
    if (current != null) {
      current.leave();
    }
  }

  private synchronized Cluster joined() {
    Cluster current = cluster;
    if (current == null) {
      requireOwnRank();
      String write = context.getProperty("dev.gantry.program.write");
      cluster =
          current =
              new Cluster(
                  MpiJob.join(context, settings, false),
                  write == null ? null : new NativeFunction(Long.parseLong(write)));
      Runtime.getRuntime().addShutdownHook(new Thread(current::leave, "gantry-goodbye"));
    }
    return current;
  }

  private void requireOwnRank() {
    boolean isRank =
        Long.toString(ProcessHandle.current().pid()).equals(System.getenv(RANK_PROCESS));
    if (!settings.flag(ENABLED, isRank)) {
      throw new OffloadException(
          ErrorCode.NOT_FOUND,
          settings.text(ENABLED).isPresent()
              ? ENABLED + " is off"
              : "mpiexec has not started this program beside 'gantry serve'");
    }
    if (MpiAbi.ofProgram().isPresent()) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED, "the program uses MPI itself, so no rank can serve it");
    }
    if (settings.text(ENABLED).isEmpty()) {
      MpiLibrary.requireForUnaskedJoin(settings);
    }
  }
}
