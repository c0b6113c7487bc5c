package dev.gantry.spi.ffi;

/** File descriptors that the runtime keeps open inside somebody's program. */
public final class Descriptors {
  private static final int DUPLICATE_CLOSE_ON_EXEC = 1030;
  private static final int[] FIRST_NUMBERS = {896, 128};

  private Descriptors() {}

  /**
   * Gives a new descriptor a high number, since the program expects the low ones for its own files.
   * Returns the same one if there is no room, or if it is not valid.
   */
  public static int moveAside(int descriptor) {
    for (int first : FIRST_NUMBERS) {
      int moved =
          (int) NativeFunction.libc("fcntl").call(descriptor, DUPLICATE_CLOSE_ON_EXEC, first);
      if (moved >= 0) {
        NativeFunction.libc("close").call(descriptor);
        return moved;
      }
    }
    return descriptor;
  }
}
