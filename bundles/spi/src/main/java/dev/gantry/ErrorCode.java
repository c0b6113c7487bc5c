package dev.gantry;

/** The causes of failure, with the names and numbers of LLVM's {@code ol_errc_t}. */
public enum ErrorCode {
  /** The cause is not known. */
  UNKNOWN(1),
  /** A file or stream of the host failed. */
  HOST_IO(2),
  /** An image is damaged, or is not for this device. */
  INVALID_BINARY(3),
  /** A pointer was null. */
  INVALID_NULL_POINTER(4),
  /** An argument does not fit the call. */
  INVALID_ARGUMENT(5),
  /** No such symbol, allocation or mapping exists. */
  NOT_FOUND(6),
  /** Memory or another resource ran out. */
  OUT_OF_RESOURCES(7),
  /** A size is impossible, or a range is out of bounds. */
  INVALID_SIZE(8),
  /** A value is not one of its enumeration. */
  INVALID_ENUMERATION(9),
  /** A program that the host needs is not installed. */
  HOST_TOOL_NOT_FOUND(10),
  /** A value, such as a setting's, is not allowed. */
  INVALID_VALUE(11),
  /** The driver lacks the operation. */
  UNIMPLEMENTED(12),
  /** The device or the runtime cannot do this. */
  UNSUPPORTED(13),
  /** Assembling an image failed. */
  ASSEMBLE_FAILURE(14),
  /** Compiling an image failed. */
  COMPILE_FAILURE(15),
  /** Linking an image failed. */
  LINK_FAILURE(16),
  /** The vendor's library or the device failed. */
  BACKEND_FAILURE(17),
  /** The runtime is not running. */
  UNINITIALIZED(18),
  /** A handle was null, or is closed. */
  INVALID_NULL_HANDLE(19),
  /** No such driver exists. */
  INVALID_PLATFORM(20),
  /** The device does not exist, is gone, or is the wrong one. */
  INVALID_DEVICE(21),
  /** The queue is closed, or is the wrong one. */
  INVALID_QUEUE(22),
  /** The event is closed, or is the wrong one. */
  INVALID_EVENT(23),
  /** A kernel was used as a global, or the reverse. */
  SYMBOL_KIND(24);

  private final int number;

  ErrorCode(int number) {
    this.number = number;
  }

  /** Returns the value that C programs see. */
  public int number() {
    return number;
  }
}
