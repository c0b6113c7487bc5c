package dev.gantry.kernels;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The words of LLVM IR. */
final class Syntax {
  private static final String NAME = "(?:[-\\w$.]+|\"[^\"]*\")";

  /** A local name is group 1. Other quoted text is matched only to be passed over. */
  private static final Pattern LOCAL = Pattern.compile("(%" + NAME + ")|\"[^\"]*\"");

  private static final Pattern GLOBAL = Pattern.compile("(@" + NAME + ")|\"[^\"]*\"");
  private static final Pattern TYPE =
      Pattern.compile(
          "void|i\\d+|b?float|half|double|fp128|x86_fp80|ptr|%" + NAME + "|[<\\[{].*[>\\]}]");

  private Syntax() {}

  static List<String> locals(String text) {
    return namesIn(LOCAL, text);
  }

  static List<String> globals(String text) {
    return namesIn(GLOBAL, text);
  }

  static String withLocals(String text, UnaryOperator<String> replacement) {
    return LOCAL
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(1) == null ? found.group() : replacement.apply(found.group(1))));
  }

  /** Returns a global name with a text in front of it. */
  static String prefixed(String prefix, String global) {
    return global.replaceFirst("^@\"?", "$0" + prefix);
  }

  static String bare(String name) {
    return name.substring(1).replace("\"", "");
  }

  /** Splits at a character, except inside brackets and quotes. */
  static List<String> split(String text, char separator) {
    List<String> parts = new ArrayList<>();
    int depth = 0;
    int start = 0;
    boolean quoted = false;
    for (int at = 0; at <= text.length(); at++) {
      char character = at < text.length() ? text.charAt(at) : separator;
      if (character == '"') {
        quoted = !quoted;
      } else if (!quoted && "([{<".indexOf(character) >= 0) {
        depth++;
      } else if (!quoted && ")]}>".indexOf(character) >= 0) {
        depth--;
      } else if (!quoted && depth == 0 && character == separator) {
        parts.add(text.substring(start, at).strip());
        start = at + 1;
      }
    }
    parts.removeIf(String::isEmpty);
    return parts;
  }

  /** Returns what is between a word's first opening bracket and its last character. */
  static String inside(String word, char opening) {
    return word.substring(word.indexOf(opening) + 1, word.length() - 1).strip();
  }

  /** Returns the first type, which may follow keywords and attributes. */
  static String firstType(String text) {
    List<String> words = split(text, ' ');
    for (int at = 0; at < words.size(); at++) {
      if (TYPE.matcher(words.get(at)).matches()) {
        boolean hasSpace = at + 1 < words.size() && words.get(at + 1).startsWith("addrspace(");
        return hasSpace ? words.get(at) + " " + words.get(at + 1) : words.get(at);
      }
    }
    throw new IllegalArgumentException("there is no type in '" + text + "'");
  }

  static String lastWord(String text) {
    return split(text, ' ').getLast();
  }

  private static List<String> namesIn(Pattern pattern, String text) {
    List<String> names = new ArrayList<>();
    for (Matcher found = pattern.matcher(text); found.find(); ) {
      if (found.group(1) != null) {
        names.add(found.group(1));
      }
    }
    return names;
  }
}
