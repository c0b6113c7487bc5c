package dev.gantry.tool.check;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.tool.SourcePosition;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The findings that a file excuses, each on a line as {@code KIND:PATTERN}. */
final class Suppressions {
  private record Rule(String kind, Pattern pattern) {}

  private static final String ANY = "*";

  private final List<Rule> rules = new ArrayList<>();

  /** Throws for a file that cannot be read, or has a line of another form. */
  void read(String path) {
    List<String> lines;
    try {
      lines = Files.readAllLines(Path.of(path));
    } catch (CharacterCodingException notText) {
      throw bad(path + " is not in UTF-8");
    } catch (IOException | InvalidPathException failure) {
      throw bad("cannot read " + path);
    }
    for (int number = 1; number <= lines.size(); number++) {
      String line = lines.get(number - 1).replace("\uFEFF", "").replaceFirst("(^|\\h)#.*", "");
      line = line.replaceAll("\\h", " ").strip();
      if (!line.isEmpty()) {
        rules.add(ruleOf(line, path + ":" + number + ": "));
      }
    }
  }

  boolean excuse(String title, SourcePosition position, String name) {
    String file = position.file().substring(position.file().lastIndexOf('/') + 1);
    List<String> subjects =
        List.of(
            name,
            name.replaceFirst("[\\[(].*", ""),
            position.function().replaceFirst("\\(.*", ""),
            position.file(),
            position.file() + ":" + position.line(),
            file,
            file + ":" + position.line());
    return rules.stream()
        .anyMatch(
            rule ->
                (rule.kind.equals(ANY) || rule.kind.equals(Finding.idOf(title)))
                    && subjects.stream().anyMatch(rule.pattern.asMatchPredicate()));
  }

  private static Rule ruleOf(String line, String place) {
    String[] parts = line.split(" *: *", 2);
    if (parts.length < 2 || parts[1].isEmpty()) {
      throw bad(place + "'" + line + "' is not of the form KIND:PATTERN");
    }
    String kind = Finding.idOf(parts[0].toLowerCase(Locale.ROOT));
    List<String> kinds =
        Stream.concat(
                Stream.of(Bug.values()).map(bug -> bug.title),
                Stream.of(Findings.Waste.values()).map(waste -> waste.title))
            .map(Finding::idOf)
            .distinct()
            .toList();
    if (!kind.equals(ANY) && !kinds.contains(kind)) {
      throw bad(
          place
              + "there is no kind '"
              + parts[0]
              + "'; the kinds are *, "
              + String.join(", ", kinds));
    }
    return new Rule(
        kind,
        Pattern.compile(
            Stream.of(parts[1].split("\\*", -1))
                .map(Pattern::quote)
                .collect(Collectors.joining(".*"))));
  }

  private static OffloadException bad(String cause) {
    return new OffloadException(ErrorCode.INVALID_VALUE, "suppressions: " + cause);
  }
}
