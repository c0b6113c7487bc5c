package dev.gantry.kernels;

/** What gantry/kernel/host.h and the host driver's helper call things. */
final class Names {
  static final String KERNEL_SECTION = "section \".text.gantry_kernels\"";

  /** Its arguments are null, or functions to call before the first thread and after the last. */
  static final String BARRIER = "@__gantry_barrier";

  /** Its argument counts the fields of a position. */
  static final String POSITION = "@__gantry_position_field";

  static final String DYNAMIC_SHARED = "@__gantry_dynamic_shared";

  /** Stands before a kernel's symbol in that of its table. The number is the table's version. */
  static final String TABLE_PREFIX = "__gantry_groups_1";

  /** A position has the group, the number of groups, the thread and the number of threads. */
  static final int POSITION_FIELDS = 12;

  static final String POSITION_TYPE = "<" + POSITION_FIELDS + " x i32>";
  static final int FIRST_THREAD_FIELD = 6;

  private Names() {}
}
