package dev.gantry.tool.check;

import dev.gantry.spi.tool.Json;
import dev.gantry.spi.tool.SourcePosition;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Collectors;

/** Writes findings in SARIF 2.1.0, which code hosts show beside the source. */
final class Sarif {
  private Sarif() {}

  /** Each rank has a file of its own, with its rank before the extension. */
  static String pathOf(String pattern, OptionalInt rank) {
    String path = pattern.replace("%p", Long.toString(ProcessHandle.current().pid()));
    return rank.isEmpty() || pattern.contains("%p")
        ? path
        : path.replaceFirst("(\\.[^./]*)?$", "." + rank.getAsInt() + "$1");
  }

  static void write(String path, List<Finding> findings) throws IOException {
    String rules =
        findings.stream()
            .map(finding -> "{\"id\":" + Json.quote(Finding.idOf(finding.title())) + "}")
            .distinct()
            .collect(Collectors.joining(","));
    String results = findings.stream().map(Sarif::result).collect(Collectors.joining(",\n"));
    try (OutputStream file = new FileOutputStream(path)) {
      file.write(
          """
          {"version":"2.1.0","$schema":"https://json.schemastore.org/sarif-2.1.0.json","runs":[
          {"tool":{"driver":{"name":"gantry check","rules":[%s]}},"results":[
          %s
          ]}]}
          """
              .formatted(rules, results)
              .getBytes(StandardCharsets.UTF_8));
    }
  }

  private static String result(Finding finding) {
    // SARIF takes square brackets in a message for a link.
    return "{\"ruleId\":%s,\"level\":\"%s\",\"message\":{\"text\":%s},\"locations\":[%s]}"
        .formatted(
            Json.quote(Finding.idOf(finding.title())),
            finding.isBug() ? "error" : "warning",
            Json.quote(finding.text().replaceAll("[\\[\\]]", "\\\\$0")),
            location(finding.position()));
  }

  /** Without a file's name, a position has its function there. */
  private static String location(SourcePosition position) {
    if (!position.isKnown()) {
      return "";
    }
    if (position.file().equals(position.function()) || position.line() == 0) {
      return "{\"logicalLocations\":[{\"name\":" + Json.quote(position.function()) + "}]}";
    }
    String path =
        URLEncoder.encode(position.file(), StandardCharsets.UTF_8)
            .replace("%2F", "/")
            .replace("+", "%20");
    return "{\"physicalLocation\":{\"artifactLocation\":{\"uri\":%s},\"region\":{\"startLine\":%s%s}}}"
        .formatted(
            Json.quote(path.startsWith("/") ? "file://" + path : path),
            position.line(),
            position.column() > 0 ? ",\"startColumn\":" + position.column() : "");
  }
}
