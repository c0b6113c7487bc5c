package dev.gantry.abi;

/**
 * The operations and results of {@link Upcall}. The C library's protocol.h has the same numbers.
 */
final class Operation {
  static final int TARGET = 0;
  static final int DATA_ENTER = 1;
  static final int DATA_EXIT = 2;
  static final int DATA_UPDATE = 3;
  static final int REGISTER = 4;
  static final int UNREGISTER = 5;
  static final int REQUIRE = 6;
  static final int CONFIGURE = 7;
  static final int DEVICE_COUNT = 8;
  static final int HOLDS_DATA = 9;
  static final int SET_INFO_FLAGS = 10;
  static final int DUMP_TABLES = 11;
  static final int INTEROP_CREATE = 12;
  static final int INTEROP_FINISH = 13;
  static final int END_NATIVE_TOOL = 14;
  static final int ADD_RPC_CALLBACK = 15;
  static final int CONNECT_TOOL = 16;
  static final int END = 17;
  static final int START_DRIVERS = 18;
  static final int ABANDON = 19;
  static final int SERVE = 20;

  // From here on, a failure goes back to the program as a return code.
  static final int ALLOCATE = 21;
  static final int FREE = 22;
  static final int COPY = 23;
  static final int CHECK_RANGE = 24;
  static final int FILL = 25;
  static final int MAPPED_ADDRESS = 26;
  static final int IS_ACCESSIBLE = 27;
  static final int ASSOCIATE = 28;
  static final int DISASSOCIATE = 29;
  static final int PIN = 30;
  static final int UNPIN = 31;
  static final int DEVICE_UID = 32;
  static final int DEVICE_DESCRIPTION = 33;
  static final int LAUNCH_GRID = 34;

  /** Any function of liboffload's: its number, and the address of its arguments. */
  static final int OFFLOAD = 35;

  /** In a container: the C library has found a fatal error, whose message follows. */
  static final int FAIL = 36;

  static final int START_RECORDING = 37;
  static final int PREPARE_REPLAY = 38;
  static final int REPLAY_KERNEL = 39;
  static final int REPLAY_FILE = 40;

  // In a container, the operation's word also says where the call comes from.
  static final long BITS = 0xFF;
  static final long FROM_NATIVE_THREAD = 0x100;
  static final byte CALLER_SHIFT = 16;

  /** The routine failed, and the message has been written. */
  static final long FAILED = -1;

  /** The runtime's bundles are not running, or cannot even say what failed. */
  static final long STOPPED = -2;

  /** In a container: the program has failed, and the bundle's call of it will throw. */
  static final long ABANDONED = -3;

  private Operation() {}

  static boolean hasReturnCode(int operation) {
    return operation >= ALLOCATE;
  }

  /** Names the routine for a message. */
  static String routine(int operation) {
    return switch (operation) {
      case ALLOCATE -> "omp_target_alloc";
      case FREE -> "omp_target_free";
      case COPY -> "omp_target_memcpy";
      case CHECK_RANGE -> "a rectangular or asynchronous copy";
      case LAUNCH_GRID -> "llvmLaunchKernel";
      case FILL -> "omp_target_memset";
      case MAPPED_ADDRESS -> "omp_target_is_present or omp_get_mapped_ptr";
      case IS_ACCESSIBLE -> "omp_target_is_accessible";
      case ASSOCIATE -> "omp_target_associate_ptr";
      case DISASSOCIATE -> "omp_target_disassociate_ptr";
      case PIN -> "llvm_omp_target_lock_mem";
      case UNPIN -> "llvm_omp_target_unlock_mem";
      case DEVICE_UID -> "omp_get_uid_from_device";
      case START_RECORDING, PREPARE_REPLAY -> "__tgt_activate_record_replay";
      case REPLAY_KERNEL -> "__tgt_target_kernel_replay";
      case REPLAY_FILE -> "replay";
      default -> "__tgt_print_device_info";
    };
  }
}
