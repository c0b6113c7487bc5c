package dev.gantry.isolation;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * What a worker is told besides its bundles. It only ever travels to the worker.
 *
 * @param settings those that take the place of the environment's
 * @param configurations the properties of each configured component of a vendor's
 */
record Briefing(
    String driverName, Map<String, String> settings, List<Map<String, Object>> configurations)
    implements Serializable {
  static final String FILE = "briefing";

  static Briefing read(Path folder) throws IOException, ClassNotFoundException {
    try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(folder.resolve(FILE)))) {
      return (Briefing) in.readObject();
    }
  }

  void write(Path folder) throws IOException {
    try (ObjectOutputStream out =
        new ObjectOutputStream(Files.newOutputStream(folder.resolve(FILE)))) {
      out.writeObject(this);
    }
  }
}
