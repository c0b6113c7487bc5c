package dev.gantry.core.config;

import dev.gantry.spi.Settings;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.ServiceFactory;
import org.osgi.framework.ServiceRegistration;

/** Gives each bundle settings that hold the environment, too, to what that bundle has declared. */
final class BundleSettings implements ServiceFactory<Settings> {
  private final RuntimeSettings runtime;

  BundleSettings(RuntimeSettings runtime) {
    this.runtime = runtime;
  }

  /** Gantry's bundles check each value as they read it, so an ordinary start parses no Metatype. */
  @Override
  public Settings getService(Bundle bundle, ServiceRegistration<Settings> registration) {
    return String.valueOf(bundle.getSymbolicName()).startsWith("dev.gantry.")
        ? runtime.settings()
        : new Settings(new CheckedValues(bundle));
  }

  @Override
  public void ungetService(
      Bundle bundle, ServiceRegistration<Settings> registration, Settings service) {
    // It holds nothing.
  }

  private final class CheckedValues implements Function<String, @Nullable String> {
    private final Bundle bundle;

    /** Read when a setting first has a value. */
    private volatile @Nullable List<Setting> declared;

    CheckedValues(Bundle bundle) {
      this.bundle = bundle;
    }

    @Override
    public @Nullable String apply(String name) {
      String value = runtime.valueOf(name);
      if (value == null) {
        return null;
      }
      List<Setting> own = declared;
      if (own == null) {
        declared = own = runtime.bundles().settingsOf(bundle);
      }
      for (Setting setting : own) {
        if (setting.isCalled(name)) {
          return setting.checked(name, value);
        }
      }
      return value;
    }
  }
}
