package dev.gantry.itests.manual;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a reader does with a snippet in one shell.
 *
 * @param commands each has to succeed
 * @param files what the reader has saved from the page
 * @param prints patterns that the output has to hold
 * @param slow whether only an exhaustive run makes it
 */
record Trial(List<String> commands, Map<String, String> files, List<String> prints, boolean slow) {
  private static final Map<String, String> PLACEHOLDERS =
      Map.of(
          "PROGRAM", "./app",
          "SOURCE", "app.c",
          "FILE", "app.json",
          "JAR", "driver.jar",
          "DIR", "plugins",
          "PID", "$running");

  private static final Pattern RUNS_APP =
      Pattern.compile("gantry (run|trace|check) .*\\bapp\\b(?!\\.json)|(^|; )\\./app");
  private static final Pattern COMPILER_ALONE = Pattern.compile("gantry (cc|c\\+\\+|fc)( -\\S+)*");
  private static final Map<String, String> SOURCES =
      Map.of("cc", "app.c", "c++", "app.cpp", "fc", "app.f90");

  /**
   * Returns the trials of some snippets by their names, and one trial only once.
   *
   * @param unaccounted takes each snippet that is not a shell's and has no rule
   */
  static Map<Trial, String> plan(
      List<Snippet> snippets, List<Rule> rules, List<Snippet> unaccounted) {
    Map<Trial, String> trials = new LinkedHashMap<>();
    for (Snippet snippet : snippets) {
      List<Rule> own = rules.stream().filter(rule -> rule.covers(snippet)).toList();
      if (own.stream().anyMatch(rule -> rule.has("use", "run-by", "not-a-command"))) {
        own.stream()
            .filter(rule -> rule.has("use"))
            .forEach(rule -> trials.putIfAbsent(using(rule, snippets), snippet.toString()));
      } else if (snippet.isShell()) {
        typing(snippet, own).forEach(trial -> trials.putIfAbsent(trial, snippet.toString()));
      } else {
        unaccounted.add(snippet);
      }
    }
    return trials;
  }

  String script() {
    return String.join("\n", commands);
  }

  /** The rule's blocks become the files block1, block2 and so on. */
  private static Trial using(Rule rule, List<Snippet> snippets) {
    Map<String, String> files = new HashMap<>();
    for (int number = 1; number <= rule.headings().size(); number++) {
      Rule single = new Rule(List.of("> " + rule.headings().get(number - 1)));
      for (Snippet snippet : snippets.stream().filter(single::covers).toList()) {
        files.putAll(snippet.files());
        files.put("block" + number, snippet.text());
      }
    }
    return new Trial(rule.get("use"), files, rule.get("prints"), rule.has("slow"));
  }

  /** A slow rule adds a trial of its own to the usual one, if there is a usual one to make. */
  private static List<Trial> typing(Snippet snippet, List<Rule> rules) {
    List<String> lines =
        snippet.lines().stream()
            .filter(
                line -> rules.stream().noneMatch(rule -> rule.has("not-run") && rule.covers(line)))
            .toList();
    List<Rule> usual = rules.stream().filter(rule -> !rule.has("slow", "not-run")).toList();
    List<Rule> slow = rules.stream().filter(rule -> rule.has("slow")).toList();
    List<Trial> trials = new ArrayList<>();
    if (!lines.isEmpty()) {
      slow.forEach(rule -> trials.add(typing(snippet, lines, List.of(rule))));
      if (slow.isEmpty() || !usual.isEmpty()) {
        trials.add(typing(snippet, lines, usual));
      }
    }
    return trials;
  }

  private static Trial typing(Snippet snippet, List<String> lines, List<Rule> rules) {
    List<String> commands = all(rules, "before");
    if (!snippet.page().endsWith(".md")) {
      commands.add("cd " + Path.of(snippet.page()).getParent());
    }
    lines.forEach(line -> commands.add(completed(line, rules)));
    commands.addAll(all(rules, "after"));
    if (String.join("\n", commands).matches("(?s).*-o app\\b(?!\\.).*") && !runsApp(commands)) {
      commands.add("gantry run ./app");
    }
    List<String> prints = all(rules, "prints");
    if (runsApp(commands)) {
      prints.add("The sum is right on ");
    }
    return new Trial(
        commands, snippet.files(), prints, rules.stream().anyMatch(rule -> rule.has("slow")));
  }

  /** Fills in what the text leaves to the reader. A whole command stays as it is. */
  private static String completed(String line, List<Rule> rules) {
    List<Rule> own = rules.stream().filter(rule -> rule.covers(line)).toList();
    Map<String, String> values = new HashMap<>(PLACEHOLDERS);
    all(own, "where").forEach(pair -> values.put(pair.split("=", 2)[0], pair.split("=", 2)[1]));
    String command = line.replaceAll(" \\[[A-Z-](?:[^\\[\\]]|\\[[^]]*])*](\\.\\.\\.)?", "");
    for (Map.Entry<String, String> value : values.entrySet()) {
      command =
          command.replaceAll(
              "(?<= )" + Pattern.quote(value.getKey()) + "(?= |$)",
              Matcher.quoteReplacement(value.getValue()));
    }
    Matcher compiler = COMPILER_ALONE.matcher(command);
    if (!all(own, "as").isEmpty()) {
      return all(own, "as").getFirst().replace("{}", command);
    } else if (compiler.matches()) {
      return command + " " + SOURCES.get(compiler.group(1)) + " -o app";
    }
    return command.matches("[A-Z][A-Z0-9_]+=(\"[^\"]*\"|\\S+)")
        ? command + " gantry run ./app"
        : command;
  }

  private static boolean runsApp(List<String> commands) {
    return commands.stream().anyMatch(RUNS_APP.asPredicate());
  }

  private static List<String> all(List<Rule> rules, String key) {
    return new ArrayList<>(
        rules.stream().map(rule -> rule.get(key)).flatMap(List::stream).toList());
  }
}
