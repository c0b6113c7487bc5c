package dev.gantry.itests.manual;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.Stream;

/** A paragraph of itests/src/test/fixtures/manual/rules, which describes its own format. */
record Rule(List<String> paragraph) {
  private static final String LINE =
      "> .+|  (before|after|prints|as|where|use|slow|not-run|run-by|not-a-command): .+";

  static List<Rule> parse(String text) {
    List<Rule> rules =
        Stream.of(text.split("\n\n+"))
            .map(each -> new Rule(each.lines().filter(line -> !line.startsWith("#")).toList()))
            .filter(rule -> !rule.paragraph.isEmpty())
            .toList();
    for (Rule rule : rules) {
      rule.paragraph.forEach(line -> assertTrue(line.matches(LINE), "a bad rule: " + line));
    }
    return rules;
  }

  List<String> headings() {
    return after("> ");
  }

  List<String> get(String key) {
    return after("  " + key + ": ");
  }

  boolean has(String... anyKey) {
    return Stream.of(anyKey).anyMatch(key -> !get(key).isEmpty());
  }

  boolean covers(String line) {
    return headings().stream().anyMatch(heading -> matches(heading, line));
  }

  boolean covers(Snippet snippet) {
    return snippet.lines().stream().anyMatch(this::covers);
  }

  static boolean matches(String heading, String line) {
    return heading.endsWith("*")
        ? Snippet.bare(line).startsWith(heading.substring(0, heading.length() - 1))
        : Snippet.bare(line).equals(heading);
  }

  private List<String> after(String prefix) {
    return paragraph.stream()
        .filter(line -> line.startsWith(prefix))
        .map(line -> line.substring(prefix.length()))
        .toList();
  }
}
