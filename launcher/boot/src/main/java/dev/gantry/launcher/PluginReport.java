package dev.gantry.launcher;

import dev.gantry.core.observe.Log;
import dev.gantry.launcher.catalog.PluginState;
import dev.gantry.plugins.Wait;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.felix.utils.json.JSONWriter;

/** What {@code gantry plugin list} prints. */
final class PluginReport {
  private PluginReport() {}

  static String of(List<PluginState> plugins, boolean asJson) {
    try {
      return asJson ? json(plugins) : text(plugins);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static String text(List<PluginState> plugins) {
    return plugins.stream()
        .map(plugin -> plugin.name() + " " + plugin.version() + " " + plugin.describe())
        .map(line -> Log.oneLine(line) + "\n")
        .collect(Collectors.joining());
  }

  private static String json(List<PluginState> plugins) throws IOException {
    StringWriter text = new StringWriter();
    JSONWriter json = new JSONWriter(text).object().key("plugins").array();
    for (PluginState plugin : plugins) {
      json.object().key("name").value(plugin.name()).key("version").value(plugin.version());
      json.key("state").value(plugin.state());
      json.key("reason").value(plugin.state().equals("failed") ? plugin.reason() : null);
      json.key("waitsFor").array();
      for (Wait wait : plugin.waits()) {
        json.object().key("kind").value(wait.kind()).key("name").value(wait.name());
        json.key("detail").value(wait.detail()).endObject();
      }
      json.endArray().endObject();
    }
    json.endArray().endObject().flush();
    return text + "\n";
  }
}
