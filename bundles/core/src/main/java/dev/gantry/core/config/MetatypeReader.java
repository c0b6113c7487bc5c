package dev.gantry.core.config;

import dev.gantry.core.config.Setting.Kind;
import dev.gantry.spi.Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.AttributesImpl;
import org.xml.sax.helpers.DefaultHandler;

/**
 * Reads the attributes of a bundle's Metatype class {@code dev.gantry}. The Metatype Service cannot
 * do it: it may be absent, reads only installed bundles, and does not show bounds.
 */
final class MetatypeReader extends DefaultHandler {
  private static final String FOLDER = "OSGI-INF/metatype";

  /** The namespace of the attributes that say what Metatype cannot. */
  private static final String EXTENSION = "urn:gantry:metatype:1";

  /** A kind, with the bounds that hold where none are declared. */
  private record Type(Kind kind, Number least, Number most) {
    Type(Kind kind) {
      this(kind, 0, kind == Kind.SIZE ? Long.MAX_VALUE : Integer.MAX_VALUE);
    }
  }

  private final List<Setting> settings = new ArrayList<>();
  private boolean inGantrysClass;
  private String classTakesEffect = "";
  private @Nullable Attributes definition;
  private Map<String, String> options = new LinkedHashMap<>();

  private MetatypeReader() {}

  static List<Setting> read(Declaration bundle) {
    MetatypeReader reader = new MetatypeReader();
    try {
      for (byte[] file : bundle.filesIn(FOLDER)) {
        if (isDocument(file)) {
          SAXParserFactory factory = SAXParserFactory.newInstance();
          factory.setNamespaceAware(true);
          factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
          factory.newSAXParser().parse(new ByteArrayInputStream(file), reader);
        }
      }
    } catch (IOException | SAXException | ParserConfigurationException | RuntimeException damaged) {
      throw Damage.in(bundle, "file in " + FOLDER, damaged);
    }
    return reader.settings;
  }

  /** Bundles keep icons and translations in that folder too. UTF-16 puts zeros between letters. */
  private static boolean isDocument(byte[] file) {
    String text = new String(file, StandardCharsets.ISO_8859_1).replace("\0", "");
    return text.contains("<MetaData") || text.contains(":MetaData");
  }

  @Override
  public void startElement(String uri, String element, String qualified, Attributes attributes) {
    if (element.equals("OCD")) {
      inGantrysClass = RuntimeSettings.PID.equals(attributes.getValue("id"));
      classTakesEffect = extension(attributes, "counts", "");
    } else if (element.equals("AD") && inGantrysClass) {
      definition = new AttributesImpl(attributes);
      options = new LinkedHashMap<>();
    } else if (element.equals("Option") && definition != null) {
      String value = required(attributes, "value", "an Option");
      String label = plain(attributes, "label", "");
      options.put(value, label.isEmpty() ? value : label);
    }
  }

  @Override
  public void endElement(String uri, String element, String qualified) {
    if (element.equals("AD") && definition != null) {
      settings.add(settingOf(definition));
      definition = null;
    }
  }

  private Setting settingOf(Attributes attributes) {
    String id = required(attributes, "id", "an AD");
    String name = Setting.nameOf(id);
    if (!name.matches("[A-Z_]\\w*")) {
      throw new IllegalArgumentException("'" + id + "' cannot be the name of a variable");
    }
    if (settings.stream().anyMatch(earlier -> earlier.name().equals(name))) {
      throw new IllegalArgumentException(id + " is declared twice");
    }
    Type type = typeOf(id, extension(attributes, "kind", required(attributes, "type", id)));
    BigDecimal min = bound(id, type.kind(), attributes.getValue("min"), type.least());
    BigDecimal max = bound(id, type.kind(), attributes.getValue("max"), type.most());
    if (min.compareTo(max) > 0) {
      throw new IllegalArgumentException("the min of " + id + " is above its max");
    }
    long cardinality =
        new Settings(_ -> attributes.getValue("cardinality"))
            .number("the cardinality of " + id, 0, Integer.MIN_VALUE, Integer.MAX_VALUE);
    return new Setting(
        name,
        type.kind(),
        min,
        max,
        options,
        Math.clamp(Math.abs(cardinality), 0, Integer.MAX_VALUE),
        extension(attributes, "default", plain(attributes, "default", "none")),
        extension(attributes, "counts", classTakesEffect),
        plain(attributes, "description", ""));
  }

  /** The types in capitals are Metatype's, and the others are the values of {@code kind}. */
  private static Type typeOf(String id, String type) {
    return switch (type) {
      case "Boolean" -> new Type(Kind.FLAG);
      case "Byte" -> new Type(Kind.NUMBER, Byte.MIN_VALUE, Byte.MAX_VALUE);
      case "Short" -> new Type(Kind.NUMBER, Short.MIN_VALUE, Short.MAX_VALUE);
      case "Integer" -> new Type(Kind.NUMBER, Integer.MIN_VALUE, Integer.MAX_VALUE);
      case "Long" -> new Type(Kind.NUMBER, Long.MIN_VALUE, Long.MAX_VALUE);
      case "Float" -> new Type(Kind.DECIMAL, -Float.MAX_VALUE, Float.MAX_VALUE);
      case "Double" -> new Type(Kind.DECIMAL, -Double.MAX_VALUE, Double.MAX_VALUE);
      case "Character", "Char" -> new Type(Kind.TEXT, 1, 1);
      case "String" -> new Type(Kind.TEXT);
      case "Password" -> new Type(Kind.PASSWORD);
      case "size" -> new Type(Kind.SIZE);
      case "file" -> new Type(Kind.FILE);
      case "limit" -> new Type(Kind.LIMIT);
      case "topics" -> new Type(Kind.TOPICS);
      default -> throw new IllegalArgumentException(id + " has the unknown type '" + type + "'");
    };
  }

  private static BigDecimal bound(String id, Kind kind, @Nullable String text, Number fallback) {
    if (text == null || text.isBlank()) {
      return new BigDecimal(fallback.toString());
    }
    Settings one = new Settings(_ -> text);
    String what = "a bound of " + id;
    try {
      return switch (kind) {
        case DECIMAL -> new BigDecimal(text.strip());
        case SIZE -> BigDecimal.valueOf(one.size(what, 0));
        default -> BigDecimal.valueOf(one.number(what, 0, Long.MIN_VALUE, Long.MAX_VALUE));
      };
    } catch (NumberFormatException notANumber) {
      throw one.invalid(what, "a number");
    }
  }

  private static String required(Attributes attributes, String name, String owner) {
    String value = attributes.getValue(name);
    if (value == null) {
      throw new IllegalArgumentException(owner + " has no " + name);
    }
    return value;
  }

  private static String plain(Attributes attributes, String name, String fallback) {
    return Objects.requireNonNullElse(attributes.getValue(name), fallback);
  }

  private static String extension(Attributes attributes, String name, String fallback) {
    return Objects.requireNonNullElse(attributes.getValue(EXTENSION, name), fallback);
  }
}
