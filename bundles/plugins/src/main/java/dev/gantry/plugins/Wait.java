package dev.gantry.plugins;

/**
 * Something without which a plugin, or one of its components, cannot start.
 *
 * @param kind "package", "bundle", "capability", "service" or "configuration"
 * @param detail what narrows it down or explains it, such as a range of versions; may be empty
 */
public record Wait(String kind, String name, String detail) {
  @Override
  public String toString() {
    return "the " + kind + " " + name + (detail.isEmpty() ? "" : " (" + detail + ")");
  }
}
