package dev.gantry.launcher;

import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.launcher.catalog.PluginFiles;
import dev.gantry.plugins.BundleJar;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Watches GANTRY_DEPLOY, and tells a {@link Deployment} once it has changed and come to rest. It
 * polls, as a cluster's file systems report no changes that another node has made.
 */
final class DeployFolder {
  private static final Duration POLL = Duration.ofMillis(200);

  private DeployFolder() {}

  static @Nullable File folder() {
    String folder = System.getenv("GANTRY_DEPLOY");
    return folder == null || folder.isBlank() ? null : new File(folder.strip()).getAbsoluteFile();
  }

  /** Returns its jars and .kar files, the oldest first, as the newest of a plugin's counts. */
  static List<File> files() {
    File folder = folder();
    if (folder == null || problemWith(folder) != null) {
      return List.of();
    }
    List<File> files = PluginFiles.in(folder, ".jar", ".kar");
    files.sort(Comparator.comparingLong(File::lastModified));
    return files;
  }

  /** Returns a text that changes when a file does. */
  static String stampOf(File file) {
    try {
      BasicFileAttributes now = Files.readAttributes(file.toPath(), BasicFileAttributes.class);
      return List.of(file, now.fileKey(), now.size(), now.lastModifiedTime()).toString();
    } catch (IOException gone) {
      return file.toString();
    }
  }

  static void watch(Platform platform) {
    File folder = folder();
    if (folder == null) {
      return;
    }
    OffloadException problem = problemWith(folder);
    if (problem != null) {
      platform.service(DeviceRegistry.class, "core").log().error(problem);
      return;
    }
    Deployment deployment = new Deployment(platform);
    Thread.ofPlatform().name("gantry-deploy").daemon().start(() -> poll(folder, deployment));
  }

  private static void poll(File folder, Deployment deployment) {
    List<String> followed = null;
    for (List<String> earlier = null; ; LockSupport.parkNanos(POLL.toNanos())) {
      List<String> now =
          PluginFiles.in(folder, ".jar", ".kar", ".cfg", ".config").stream()
              .map(DeployFolder::stampOf)
              .toList();
      if (now.equals(earlier) && !now.equals(followed)) {
        followed = now;
        deployment.follow();
      }
      earlier = now;
    }
  }

  private static @Nullable OffloadException problemWith(File folder) {
    try {
      BundleJar.requirePrivate(folder.toPath());
      return null;
    } catch (OffloadException failure) {
      return failure.within("cannot watch " + folder);
    }
  }
}
