package dev.gantry;

/** Where memory lives and who can use it. */
public enum MemoryKind {
  /** On the device; the host reaches it only by copies. */
  DEVICE,
  /** On the host, locked in place so that the device can use it and copies are fast. */
  PINNED,
  /** At one address for the host and the device, moving between them as needed. */
  SHARED
}
