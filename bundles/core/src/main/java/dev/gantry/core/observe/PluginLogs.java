package dev.gantry.core.observe;

import org.osgi.framework.Bundle;
import org.osgi.framework.ServiceFactory;
import org.osgi.framework.ServiceRegistration;

/** Gives each bundle a log that names it. */
public final class PluginLogs implements ServiceFactory<dev.gantry.spi.log.Log> {
  private final Log log;

  public PluginLogs(Log log) {
    this.log = log;
  }

  @Override
  public dev.gantry.spi.log.Log getService(
      Bundle bundle, ServiceRegistration<dev.gantry.spi.log.Log> registration) {
    return new Named(log, String.valueOf(bundle.getSymbolicName()));
  }

  @Override
  public void ungetService(
      Bundle bundle,
      ServiceRegistration<dev.gantry.spi.log.Log> registration,
      dev.gantry.spi.log.Log service) {
    // It holds nothing.
  }

  private record Named(Log log, String name) implements dev.gantry.spi.log.Log {
    @Override
    public void error(String message) {
      log.error(named(message));
    }

    @Override
    public void warning(String message) {
      log.warning(named(message));
    }

    @Override
    public void info(String message) {
      log.forTool(name, String.valueOf(message));
    }

    @Override
    public void debug(String message) {
      if (isDebugEnabled()) {
        log.trace(Topic.PLUGIN, named(message));
      }
    }

    @Override
    public boolean isDebugEnabled() {
      return log.shows(Topic.PLUGIN);
    }

    private String named(String message) {
      return Log.oneLine(name + ": " + message);
    }
  }
}
