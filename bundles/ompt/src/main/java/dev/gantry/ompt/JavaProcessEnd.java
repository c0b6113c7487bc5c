package dev.gantry.ompt;

import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.events.Events;
import dev.gantry.spi.ffi.NativeFunction;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.Constants;
import org.osgi.framework.SynchronousBundleListener;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/**
 * Ends the tools when the JVM shuts down or the framework begins to stop, while the devices still
 * work. In a native program the C library does that.
 */
@Component(
    immediate = true,
    service = {})
public final class JavaProcessEnd implements SynchronousBundleListener {
  private final Events events;
  private final Thread hook = new Thread(this::shutDown, "gantry-end");

  @Activate
  public JavaProcessEnd(BundleContext context, @Reference DeviceRegistry registry) {
    events = registry.events();
    if (Host.programCall(context) == null) {
      context.addBundleListener(this);
      Host.onceThereIsAProgram(events.programStart(), this::addHook);
    }
  }

  @Override
  public void bundleChanged(BundleEvent event) {
    if (event.getType() == BundleEvent.STOPPING
        && event.getBundle().getBundleId() == Constants.SYSTEM_BUNDLE_ID) {
      events.end();
    }
  }

  @Deactivate
  void stop(BundleContext context) {
    context.removeBundleListener(this);
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      // The hook is running, or has run.
    }
  }

  private void addHook() {
    try {
      Runtime.getRuntime().addShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      // A program that first uses Gantry in a hook of its own leaves no later moment.
    }
  }

  private void shutDown() {
    if (events.end() && !Host.isContainer()) {
      // Runtime.halt would cut the program's own hooks short. A second exit() sets the status after
      // them, and the C library goes on with what is left to do.
      NativeFunction.libc("__cxa_atexit").call(NativeFunction.libc("exit").address(), 1, 0);
    }
  }
}
