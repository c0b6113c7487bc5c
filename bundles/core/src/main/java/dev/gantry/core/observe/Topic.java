package dev.gantry.core.observe;

/**
 * The kinds of optional message, by their names in LIBOMPTARGET_DEBUG and bits in
 * LIBOMPTARGET_INFO.
 */
public enum Topic {
  KERNEL_ARGS("KernelArgs", 0x01),
  MAPPING_EXISTS("MappingExists", 0x02),
  DUMP_TABLE("DumpTable", 0x04),
  MAPPING_CHANGED("MappingChanged", 0x08),
  KERNEL("Kernel", 0x10),
  DATA_TRANSFER("DataTransfer", 0x20),
  EMPTY_MAPPING("EmptyMapping", 0x40),
  INIT("Init", 0x100),
  DEVICE("Device", 0x200),
  MODULE("Module", 0x400),
  ALLOC("Alloc", 0x800),
  MAPPING("Mapping", 0x1000),
  ERROR("Error", 0x2000),
  PLUGIN("Plugin", 0x4000);

  /** The bits that LIBOMPTARGET_INFO can set. */
  static final int INFO_BITS = 0x7F;

  final String label;
  final int bit;

  Topic(String label, int bit) {
    this.label = label;
    this.bit = bit;
  }

  /** The whole table after every construct, and stack traces, would drown everything else. */
  boolean isShownOnlyWhenNamed() {
    return this == DUMP_TABLE || this == ERROR;
  }
}
