package dev.gantry.itests.manual;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.itests.Checkout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.commonmark.node.Code;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.IndentedCodeBlock;
import org.commonmark.node.Node;
import org.commonmark.parser.Parser;

/** The code and commands of the README, of docs/, and of the examples' first comments. */
public final class Manual {
  /** Code in running text is a command or a setting if it looks so, or starts with our script. */
  private static final Pattern COMMAND =
      Pattern.compile(
          "(?s)[A-Z][A-Z0-9_]+=\\S.*|(gantry|kar|feature):\\w.*|bin/web-password .*|"
              + "((bin/|launcher/)?gantry|\\./\\w+|(clang|flang|mpi|gcc|gfortran)[\\w+.-]*|prepare-karaf"
              + "|cmake|make|pkg-config|mvn|java|srun|ssh|tar|eval|export|env|gdb|handle|break) .+");

  private static final Pattern OUR_SCRIPT = Pattern.compile("(?s)((?:itests|launcher)/\\S+).*");
  private static final Pattern ALTERNATIVE = Pattern.compile("# or: (.*)");
  private static final List<String> SHELLS = List.of("", "sh", "bash");

  private Manual() {}

  /** Returns the one snippet that starts so, for a test that types it somewhere else. */
  public static String quote(String start) {
    List<String> found =
        snippets().stream()
            .map(snippet -> snippet.text().strip())
            .filter(text -> text.startsWith(start))
            .distinct()
            .toList();
    assertEquals(1, found.size(), () -> "what the manual has for " + start + ": " + found);
    return found.getFirst();
  }

  static List<Snippet> snippets() {
    List<Snippet> all = new ArrayList<>();
    try (Stream<Path> pages = Files.list(Checkout.ROOT.resolve("docs"));
        Stream<Path> examples = Files.walk(Checkout.EXAMPLES)) {
      for (Path page :
          Stream.concat(Stream.of(Checkout.ROOT.resolve("README.md")), pages.sorted()).toList()) {
        if (page.toString().endsWith(".md")) {
          all.addAll(ofPage(Checkout.ROOT.relativize(page).toString(), Files.readString(page)));
        }
      }
      for (Path example : examples.sorted().toList()) {
        if (example.toString().matches(".*\\.(c|cpp|f90)")) {
          all.addAll(
              ofExample(Checkout.ROOT.relativize(example).toString(), Files.readString(example)));
        }
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return all;
  }

  /**
   * A fence such as {@code ```cmake CMakeLists.txt} names a file. Commands get the last block of
   * that name before them, or else the first. One that no command could use is an ordinary block.
   */
  static List<Snippet> ofPage(String page, String markdown) {
    List<Node> nodes = descendants(Parser.builder().build().parse(markdown)).toList();
    Map<String, String> files = new HashMap<>();
    for (Node node : nodes) {
      if (node instanceof FencedCodeBlock block && isFile(block, nodes)) {
        files.putIfAbsent(fileName(block), block.getLiteral());
      }
    }
    List<Snippet> found = new ArrayList<>();
    for (Node node : nodes) {
      if (node instanceof FencedCodeBlock block && isFile(block, nodes)) {
        files.put(fileName(block), block.getLiteral());
      } else if (!typed(node).isEmpty()) {
        found.add(new Snippet(page, typed(node), true, Map.copyOf(files)));
        ALTERNATIVE
            .matcher(typed(node))
            .results()
            .forEach(
                other -> found.add(new Snippet(page, other.group(1), true, Map.copyOf(files))));
      } else if (node instanceof FencedCodeBlock block) {
        found.add(new Snippet(page, block.getLiteral(), false, Map.copyOf(files)));
      }
    }
    return found;
  }

  /** The commands are the indented lines of the first comment. */
  private static List<Snippet> ofExample(String page, String source) {
    String commands =
        source
            .lines()
            .takeWhile(line -> line.matches("(//|!).*"))
            .filter(line -> line.matches("(//|!)  .*"))
            .map(line -> line.replaceFirst("(//|!) +", ""))
            .collect(Collectors.joining("\n"));
    return commands.isEmpty() ? List.of() : List.of(new Snippet(page, commands, true, Map.of()));
  }

  /** Returns what a reader would type of a node, which may be nothing. */
  private static String typed(Node node) {
    return switch (node) {
      case IndentedCodeBlock block -> block.getLiteral();
      case FencedCodeBlock block when SHELLS.contains(block.getInfo()) -> block.getLiteral();
      case Code code when isCommand(code.getLiteral()) -> code.getLiteral();
      default -> "";
    };
  }

  private static boolean isCommand(String text) {
    Path script = Checkout.ROOT.resolve(OUR_SCRIPT.matcher(text).replaceFirst("$1"));
    return COMMAND.matcher(text).matches()
        || (OUR_SCRIPT.matcher(text).matches()
            && Files.isRegularFile(script)
            && Files.isExecutable(script));
  }

  private static boolean isFile(FencedCodeBlock block, List<Node> page) {
    String name = fileName(block);
    String user =
        switch (name.split("/", -1)[0]) {
          case "CMakeLists.txt" -> "cmake ";
          case "Makefile" -> "make";
          case "pom.xml", "src" -> "mvn ";
          default -> name;
        };
    return !name.isEmpty() && page.stream().anyMatch(node -> typed(node).contains(user));
  }

  private static String fileName(FencedCodeBlock block) {
    return block.getInfo().replaceFirst("\\S* *", "");
  }

  private static Stream<Node> descendants(Node node) {
    return Stream.concat(
        Stream.of(node),
        Stream.iterate(node.getFirstChild(), child -> child != null, Node::getNext)
            .flatMap(Manual::descendants));
  }
}
