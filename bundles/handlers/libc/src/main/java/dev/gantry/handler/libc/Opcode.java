package dev.gantry.handler.libc;

/** The opcodes of LLVM's GPU libc, and two more. launcher/device/src/rpc has the same. */
final class Opcode {
  private static final int LIBC = 'c' << 24;

  static final int NOTHING = LIBC;
  static final int EXIT = LIBC | 1;
  static final int WRITE_STDOUT = LIBC | 2;
  static final int WRITE_STDERR = LIBC | 3;
  static final int WRITE = LIBC | 4;
  static final int WRITE_LINE = LIBC | 5;
  static final int READ = LIBC | 6;
  static final int READ_LINE = LIBC | 7;
  static final int OPEN = LIBC | 8;
  static final int CLOSE = LIBC | 9;
  static final int MALLOC = LIBC | 10;
  static final int FREE = LIBC | 11;
  static final int HOST_CALL = LIBC | 12;
  static final int ABORT = LIBC | 13;
  static final int IS_AT_END = LIBC | 14;
  static final int HAS_ERROR = LIBC | 15;
  static final int CLEAR_ERROR = LIBC | 16;
  static final int SEEK = LIBC | 17;
  static final int TELL = LIBC | 18;
  static final int FLUSH = LIBC | 19;
  static final int PUSH_BACK = LIBC | 20;

  // Packed arguments, as on AMD, lie at any multiple of four bytes.
  static final int PRINT_STDOUT = LIBC | 21;
  static final int PRINT_STDERR = LIBC | 22;
  static final int PRINT = LIBC | 23;
  static final int PRINT_STDOUT_PACKED = LIBC | 24;
  static final int PRINT_STDERR_PACKED = LIBC | 25;
  static final int PRINT_PACKED = LIBC | 26;

  static final int REMOVE = LIBC | 27;
  static final int RENAME = LIBC | 28;
  static final int SYSTEM = LIBC | 29;

  // For tests of a client.
  static final int INCREMENT = LIBC | 0x8000;
  static final int ECHO = LIBC | 0x8002;

  /** What LLVM's OpenMP runtime has for {@link #HOST_CALL}. */
  static final int OFFLOAD_HOST_CALL = 'o' << 24;

  // Gantry's own, for snprintf: the text goes back to the kernel.
  static final int FORMAT = 'G' << 24;
  static final int FORMAT_PACKED = FORMAT | 1;

  private Opcode() {}
}
