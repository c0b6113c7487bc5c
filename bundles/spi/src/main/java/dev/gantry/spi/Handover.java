package dev.gantry.spi;

import java.util.Map;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A device extension with which a new version of a driver takes over from the old one. If both name
 * the same {@link #format}, the new device frees and unpins what the old one allocated and pinned,
 * and adopts its programs. Queues are idle, and are closed and made anew.
 */
@ConsumerType
public interface Handover {
  /** Names what this version's addresses and descriptions mean. Change it when that changes. */
  String format();

  /**
   * Describes a loaded program in JDK types only, so that the old bundle's classes can go. It
   * changes nothing, as the handover may still be called off.
   */
  Map<String, Object> describe(Program program);

  /** Returns an object for a program that another version loaded and described. */
  Program adopt(Map<String, Object> description);

  /**
   * Takes the place of {@link Device#close} for the side that does not go on: it frees no memory
   * and unloads nothing.
   */
  void abandon();
}
