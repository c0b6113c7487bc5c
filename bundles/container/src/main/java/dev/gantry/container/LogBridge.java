package dev.gantry.container;

import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.config.RuntimeSettings;
import dev.gantry.core.observe.Log;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.log.Logger;
import org.osgi.service.log.LoggerFactory;

/** Sends the runtime's messages to the Log Service, while there is one. */
@Component(immediate = true)
public final class LogBridge {
  private static final String LOGGER = "dev.gantry";

  private final Log log;

  @Activate
  public LogBridge(
      @Reference DeviceRegistry registry,
      @Reference RuntimeSettings settings,
      @Reference LoggerFactory loggers) {
    Logger logger = loggers.getLogger(LOGGER);
    settings.complaints().forEach(complaint -> logger.warn("{}", complaint));
    log = registry.log();
    // As an argument, so that braces in a program's names stay text.
    log.redirect(
        (level, line) -> {
          switch (level) {
            case ERROR -> logger.error("{}", line);
            case WARNING -> logger.warn("{}", line);
            case INFO -> logger.info("{}", line);
          }
        });
  }

  @Deactivate
  void stop() {
    log.redirect(null);
  }
}
