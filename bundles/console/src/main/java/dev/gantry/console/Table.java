package dev.gantry.console;

import java.io.IOException;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.felix.utils.json.JSONWriter;

/** Text in rows, for the shell and for the page. */
record Table(String title, List<String> columns, List<List<String>> rows) {
  /** The columns' names are separated by commas. */
  static <T> Table of(String title, String columns, Stream<T> items, Function<T, List<?>> cells) {
    return new Table(
        title,
        List.of(columns.split(",", -1)),
        items.map(item -> cells.apply(item).stream().map(String::valueOf).toList()).toList());
  }

  /** Names come from programs, so none may carry a terminal's control codes. */
  static String printable(String text) {
    return text.replaceAll("\\p{Cc}", "?");
  }

  void write(JSONWriter json) throws IOException {
    json.object().key("title").value(title).key("columns");
    write(columns, json);
    json.key("rows").array();
    for (List<String> row : rows) {
      write(row, json);
    }
    json.endArray().endObject();
  }

  @Override
  public String toString() {
    List<List<String>> lines = Stream.concat(Stream.of(columns), rows.stream()).toList();
    StringJoiner format = new StringJoiner("  ");
    for (int column = 0; column < columns.size(); column++) {
      int at = column;
      format.add(
          "%-" + lines.stream().mapToInt(line -> line.get(at).length()).max().orElseThrow() + "s");
    }
    return lines.stream()
        .map(line -> printable(format.toString().formatted(line.toArray())).stripTrailing())
        .collect(Collectors.joining("\n"));
  }

  private static void write(List<String> cells, JSONWriter json) throws IOException {
    json.array();
    for (String cell : cells) {
      json.value(cell);
    }
    json.endArray();
  }
}
