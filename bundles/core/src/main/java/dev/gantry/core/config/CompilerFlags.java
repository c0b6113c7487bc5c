package dev.gantry.core.config;

import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A properties file in a bundle's OSGI-INF/compiler: how to compile for one family of chips. */
public record CompilerFlags(Map<String, List<String>> wordsByKey) {
  /** The keys that a file may have. */
  public static final List<String> KEYS =
      List.of(
          "chips",
          "triples",
          "kernel",
          "kernel.link",
          "openmp.clang",
          "openmp.flang",
          "openmp.link",
          "kernel.portable");

  private static final String FOLDER = "OSGI-INF/compiler";
  private static final Pattern NAME = Pattern.compile("\\w[\\w.:+*-]*");
  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\{(chip|home|cuda|env:[A-Za-z_]\\w*)}");

  /** Reads a bundle's files, or throws if one is damaged. */
  public static List<CompilerFlags> of(Declaration bundle) {
    List<CompilerFlags> all = new ArrayList<>();
    try {
      for (byte[] file : bundle.filesIn(FOLDER)) {
        all.add(parse(new String(file, StandardCharsets.UTF_8).replace("\uFEFF", "")));
      }
    } catch (IOException | RuntimeException damaged) {
      throw Damage.in(bundle, "file in " + FOLDER, damaged);
    }
    return all;
  }

  public List<String> words(String key) {
    return wordsByKey.getOrDefault(key, List.of());
  }

  private static CompilerFlags parse(String text) throws IOException {
    Properties file = new Properties();
    file.load(new StringReader(text));
    Map<String, List<String>> wordsByKey = new HashMap<>();
    for (String key : file.stringPropertyNames()) {
      require(KEYS.contains(key), "'" + key + "' is none of the keys " + String.join(", ", KEYS));
      List<String> words =
          Stream.of(file.getProperty(key).split("\\s+", -1))
              .filter(word -> !word.isEmpty())
              .toList();
      words.forEach(CompilerFlags::requireWord);
      wordsByKey.put(key, words);
    }
    CompilerFlags flags = new CompilerFlags(wordsByKey);
    flags.requireNames("chips");
    flags.requireNames("triples");
    return flags;
  }

  private static void requireWord(String word) {
    String rest = PLACEHOLDER.matcher(word).replaceAll("");
    require(
        !rest.contains("{") && !rest.contains("}"),
        "'" + word + "' has a placeholder other than {chip}, {home}, {cuda} and {env:NAME}");
    require(word.chars().noneMatch(Character::isISOControl), "a flag has a control character");
  }

  /** The first name stands for the family, so only the others can be patterns. */
  private void requireNames(String key) {
    List<String> names = words(key);
    require(!names.isEmpty(), "it names no " + key);
    require(!names.getFirst().contains("*"), "the first of its " + key + " cannot have a *");
    for (String name : names) {
      require(NAME.matcher(name).matches(), "'" + name + "' cannot be one of its " + key);
    }
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
