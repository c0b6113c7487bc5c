package dev.gantry.itests.manual;

import java.util.List;
import java.util.Map;

/**
 * A code block, or a command that stands in running text.
 *
 * @param page the file that has it, from the checkout's root
 * @param text what a reader would copy
 * @param isShell whether it is typed at a prompt, as all but a block in another language are
 * @param files the page's named blocks, which a reader has saved by then
 */
record Snippet(String page, String text, boolean isShell, Map<String, String> files) {
  /** Returns each command with its continuation lines and its comment. */
  List<String> lines() {
    return List.of(text.strip().split("(?<!\\\\)\n+"));
  }

  /** Returns a command on one line, without its comment. */
  static String bare(String line) {
    return line.replaceAll("\\\\\n", " ")
        .replaceAll("\\s+# .*", "")
        .replaceAll("\\s+", " ")
        .strip();
  }

  @Override
  public String toString() {
    return page + ": " + bare(lines().getFirst());
  }
}
