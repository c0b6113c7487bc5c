package dev.gantry.container;

import dev.gantry.OffloadException;
import dev.gantry.core.config.RuntimeSettings;
import dev.gantry.core.config.Setting;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.metatype.AttributeDefinition;
import org.osgi.service.metatype.MetaTypeProvider;
import org.osgi.service.metatype.ObjectClassDefinition;

/** Describes the table of settings to the Metatype Service. */
@Component(
    service = MetaTypeProvider.class,
    property = MetaTypeProvider.METATYPE_PID + "=" + RuntimeSettings.PID)
public final class SettingsMetatype implements MetaTypeProvider, ObjectClassDefinition {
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
        : Setting.table().stream().map(Attribute::new).toArray(AttributeDefinition[]::new);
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
      return "%s Default: %s. A change counts %s."
          .formatted(setting.meaning(), setting.fallback(), setting.takesEffect());
    }

    @Override
    public int getCardinality() {
      return 0;
    }

    @Override
    public int getType() {
      return STRING;
    }

    @Override
    public String @Nullable [] getOptionValues() {
      return null;
    }

    @Override
    public String @Nullable [] getOptionLabels() {
      return null;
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
