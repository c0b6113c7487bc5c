package dev.gantry.launcher.catalog;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.plugins.Wait;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says which plugin keeps a change from being made, and why. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int MOST_NAMED = 3;

  private final String subject;
  private final transient @Nullable KnownJar jar;
  private final transient List<Wait> waits;
  private boolean started;

  public Refusal(String subject, String reason) {
    this(subject, null, reason, List.of());
  }

  Refusal(KnownJar jar, String reason) {
    this(jar.source(), jar, reason, List.of());
  }

  Refusal(KnownJar jar, List<Wait> waits) {
    this(jar.source(), jar, "it needs " + listOf(waits) + ", which no bundle provides", waits);
  }

  private Refusal(String subject, @Nullable KnownJar jar, String reason, List<Wait> waits) {
    super(reason, null, false, false);
    this.subject = subject;
    this.jar = jar;
    this.waits = waits;
  }

  /** Puts the first few into words. */
  public static String listOf(List<Wait> waits) {
    int more = waits.size() - MOST_NAMED;
    return waits.stream().limit(MOST_NAMED).map(Wait::toString).collect(Collectors.joining(" and "))
        + (more > 0 ? " and " + more + " more" : "");
  }

  /** Returns the file or name by which the user knows the plugin. */
  public String subject() {
    return subject;
  }

  /** Returns the one message for a change that was to remove the plugins of these names. */
  public OffloadException explain(List<String> removals) {
    String removed =
        jar != null && removals.contains(jar.symbolicName()) ? jar.symbolicName() : null;
    return new OffloadException(
        ErrorCode.INVALID_ARGUMENT,
        (removed != null ? "cannot remove " + removed : "cannot install " + subject)
            + ": "
            + reason());
  }

  /** Returns null if the file could not be read. */
  public @Nullable KnownJar jar() {
    return jar;
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  /** Tells whether the plugin's own code has failed. */
  public boolean hasStarted() {
    return started;
  }

  Refusal afterStart() {
    started = true;
    return this;
  }

  /** Returns what the plugin lacks in order to resolve, if that is the reason. */
  public List<Wait> waits() {
    return waits;
  }
}
