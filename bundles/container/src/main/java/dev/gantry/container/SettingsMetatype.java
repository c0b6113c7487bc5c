package dev.gantry.container;

import dev.gantry.OffloadException;
import dev.gantry.core.config.DeclaringBundles;
import dev.gantry.core.config.RuntimeSettings;
import dev.gantry.core.config.Setting;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.AttributeDefinition;
import org.osgi.service.metatype.MetaTypeProvider;
import org.osgi.service.metatype.ObjectClassDefinition;

/** Describes the settings of all bundles to the Metatype Service, as one class. */
@Component(
    service = MetaTypeProvider.class,
    property = MetaTypeProvider.METATYPE_PID + "=" + RuntimeSettings.PID)
public final class SettingsMetatype implements MetaTypeProvider, ObjectClassDefinition {
  private final DeclaringBundles bundles;

  @Activate
  public SettingsMetatype(@Reference RuntimeSettings settings) {
    bundles = settings.bundles();
  }

  @Override
  public ObjectClassDefinition getObjectClassDefinition(String id, @Nullable String locale) {
    return this;
  }

  @Override
  public String @Nullable [] getLocales() {
    return null;
  }

  @Override
  public String getName() {
    return "Gantry";
  }

  @Override
  public String getID() {
    return RuntimeSettings.PID;
  }

  @Override
  public String getDescription() {
    return "A setting that is absent comes from the environment, and an empty one has its default.";
  }

  @Override
  public AttributeDefinition[] getAttributeDefinitions(int filter) {
    return filter == REQUIRED
        ? new AttributeDefinition[0]
        : bundles.settings().stream().map(Attribute::new).toArray(AttributeDefinition[]::new);
  }

  @Override
  public @Nullable InputStream getIcon(int size) {
    return null;
  }

  /** Each is text, as in the environment, so that a size can have its unit and any can be empty. */
  private record Attribute(Setting setting) implements AttributeDefinition {
    @Override
    public String getName() {
      return setting.name();
    }

    @Override
    public String getID() {
      return setting.key();
    }

    @Override
    public String getDescription() {
      String timing =
          setting.takesEffect().isEmpty() ? "" : " A change counts " + setting.takesEffect() + ".";
      return (setting.meaning() + " Default: " + setting.fallback() + "." + timing).strip();
    }

    @Override
    public int getCardinality() {
      return 0;
    }

    @Override
    public int getType() {
      return setting.kind() == Setting.Kind.PASSWORD ? PASSWORD : STRING;
    }

    @Override
    public String @Nullable [] getOptionValues() {
      return isChoice() ? setting.options().keySet().toArray(String[]::new) : null;
    }

    @Override
    public String @Nullable [] getOptionLabels() {
      return isChoice() ? setting.options().values().toArray(String[]::new) : null;
    }

    private boolean isChoice() {
      return !setting.options().isEmpty() && setting.maxItems() == 0;
    }

    @Override
    public String validate(String value) {
      try {
        setting.check(value);
        return "";
      } catch (OffloadException rejected) {
        return rejected.getMessage();
      }
    }

    @Override
    public String @Nullable [] getDefaultValue() {
      return null;
    }
  }
}
