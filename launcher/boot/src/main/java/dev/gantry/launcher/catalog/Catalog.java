package dev.gantry.launcher.catalog;

import dev.gantry.core.config.Declaration;
import dev.gantry.core.config.Declarations;
import dev.gantry.launcher.framework.BundleJars;
import dev.gantry.launcher.framework.ClassPathJar;
import dev.gantry.plugins.BundleChanges;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The bundles that a process has, started or not. No two plugins have one name. Any thread may read
 * it, and the {@link Loader}'s lock guards changes.
 */
public final class Catalog implements Declarations {
  private volatile List<Entry> entries = new CopyOnWriteArrayList<>();
  private final List<Refusal> unreadable = new ArrayList<>();

  /** Plugins that could not start, and have given way to those that they had displaced. */
  final List<Entry> ousted = new ArrayList<>();

  /** The packages of each jar that was left out of a set, as it is no bundle. */
  final Map<String, Set<String>> plainJars = new ConcurrentHashMap<>();

  private boolean hasSpares;

  public Catalog(List<ClassPathJar> classPath) {
    for (ClassPathJar jar : classPath) {
      entries.add(new Entry(KnownJar.onClassPath(jar), jar.source()));
    }
  }

  /** Adds a jar, .kar or folder before anything starts, or notes why it cannot be read. */
  public void add(File file) {
    try {
      for (KnownJar jar : new PluginFiles(this, false).read(file)) {
        add(jar, file.toString());
      }
    } catch (Refusal refusal) {
      unreadable.add(refusal);
    }
  }

  @Override
  public List<Declaration> all() {
    List<Declaration> all = new ArrayList<>();
    for (Entry entry : entries) {
      if (!entry.spare && entry.refusal == null) {
        all.add(entry.jar);
      }
    }
    return all;
  }

  public List<KnownJar> plugins() {
    return entries.stream().filter(Entry::isPlugin).map(entry -> entry.jar).toList();
  }

  List<Refusal> unreadable() {
    return unreadable;
  }

  public boolean isRuntime(String name) {
    if (BundleChanges.isRuntime(name, null) && !BundleJars.named(name).isEmpty()) {
      return true;
    }
    for (Entry entry : entries) {
      if (entry.name().equals(name) && entry.jar.isRuntime()) {
        return true;
      }
    }
    return false;
  }

  void requireReplaceable(KnownJar jar) {
    if (isRuntime(jar.symbolicName())) {
      throw new Refusal(jar, BundleChanges.irreplaceable(jar.symbolicName()).getMessage());
    }
  }

  private void add(KnownJar jar, String set) {
    Entry entry = new Entry(jar, set);
    entry.displaced = plugin(entry.name());
    replace(entry.displaced, entry);
  }

  @Nullable Entry plugin(String name) {
    for (Entry entry : entries) {
      if (entry.isPlugin() && entry.name().equals(name)) {
        return entry;
      }
    }
    return null;
  }

  /** With a null it only adds or only removes. */
  void replace(@Nullable Entry old, @Nullable Entry successor) {
    if (old == null) {
      entries.add(successor);
    } else if (successor == null) {
      entries.remove(old);
    } else {
      entries.set(entries.indexOf(old), successor);
    }
  }

  List<Entry> entries() {
    return entries;
  }

  /** Returns the entry of a jar of the class path, which it adds if need be. */
  Entry include(ClassPathJar jar) {
    for (Entry entry : entries) {
      if (entry.jar.isOnClassPath() && entry.jar.source().equals(jar.source())) {
        return entry;
      }
    }
    entries.add(Entry.spare(KnownJar.onClassPath(jar)));
    return entries.getLast();
  }

  /** Finding the spares takes time, so it waits until something is missing. */
  List<Entry> withSpares() {
    if (!hasSpares) {
      hasSpares = true;
      List<String> known = new ArrayList<>();
      for (Entry entry : entries) {
        for (Entry layer = entry; layer != null; layer = layer.displaced) {
          if (layer.jar.isOnClassPath()) {
            known.add(layer.name());
          }
        }
      }
      for (KnownJar jar : Spares.find()) {
        if (!jar.isOnClassPath() || !known.contains(jar.symbolicName())) {
          entries.add(Entry.spare(jar));
        }
      }
    }
    return entries;
  }

  void restore(List<Entry> earlier) {
    entries = new CopyOnWriteArrayList<>(earlier);
  }
}
