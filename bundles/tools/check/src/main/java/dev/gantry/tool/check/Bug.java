package dev.gantry.tool.check;

/** The kinds of bug. */
enum Bug {
  UNMAPPED_POINTER("unmapped pointer"),
  UNMAPPED_MEMBER("unmapped member"),
  STALE_DATA("stale data"),
  LOST_RESULT("lost result"),
  UNINITIALISED_DATA("uninitialised data"),
  OUT_OF_BOUNDS("out of bounds"),
  DANGLING_POINTER("dangling pointer"),
  OVERSIZED_SECTION("oversized section"),
  DEVICE_POINTER("device pointer"),
  NOWAIT_RACE("nowait race"),
  CRASH("crash");

  final String title;

  Bug(String title) {
    this.title = title;
  }
}
