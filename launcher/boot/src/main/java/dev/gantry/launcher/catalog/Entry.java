package dev.gantry.launcher.catalog;

import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;

/** A jar's place in the catalog, and how far it has got. */
final class Entry {
  final KnownJar jar;
  final StartCondition condition;

  /** What the user named. All of its entries start, or none. */
  final String set;

  /** Whether it is only there in case a plugin needs it, and is none itself. */
  final boolean spare;

  /** The entry of the same name whose place it has taken, which starts if it cannot. */
  @Nullable Entry displaced;

  /** Null until it is installed. */
  @Nullable Bundle bundle;

  /** Why it could not start. */
  @Nullable Refusal refusal;

  /** Whether the user has been told that it does not work. */
  boolean warnedOf;

  Entry(KnownJar jar, String set) {
    this(jar, StartCondition.of(jar), set, false);
  }

  private Entry(KnownJar jar, StartCondition condition, String set, boolean spare) {
    this.jar = jar;
    this.condition = condition;
    this.set = set;
    this.spare = spare;
  }

  static Entry spare(KnownJar jar) {
    return new Entry(jar, StartCondition.NEEDED, jar.source(), true);
  }

  /** Returns an entry for a second bundle from the same jar. */
  Entry again() {
    Entry again = new Entry(jar, condition, set, spare);
    again.warnedOf = warnedOf;
    return again;
  }

  String name() {
    return jar.symbolicName();
  }

  boolean isPlugin() {
    return !spare && !jar.isRuntime();
  }

  /** Tells whether it came with Gantry, and so needs no checking. */
  boolean isOurs() {
    return jar.isRuntime() || (jar.isOnClassPath() && name().startsWith("dev.gantry."));
  }

  boolean isVendors() {
    return isPlugin() && !isOurs();
  }

  boolean isIdle() {
    return bundle == null && refusal == null;
  }
}
