package dev.gantry;

import org.jspecify.annotations.Nullable;

/** Any failure of the runtime or a driver. Its message names the cause and is meant for users. */
public final class OffloadException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The kind of failure. */
  private final ErrorCode code;

  /** Creates a failure whose message starts in lower case and has no final stop. */
  public OffloadException(ErrorCode code, String message) {
    this(code, message, null);
  }

  /** Creates a failure that another one caused. */
  public OffloadException(ErrorCode code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  /** Returns the failure itself if it is of this type, and otherwise wraps it. */
  public static OffloadException from(Throwable failure) {
    return switch (failure) {
      case OffloadException known -> known;
      case ExceptionInInitializerError wrapper when wrapper.getCause() != null ->
          from(wrapper.getCause());
      case OutOfMemoryError _ ->
          new OffloadException(
              ErrorCode.OUT_OF_RESOURCES,
              "the runtime is out of memory: "
                  + failure.getMessage()
                  + "; if that is its Java heap, raise -Xmx, which a native program takes in GANTRY_JVM_OPTIONS",
              failure);
      default -> new OffloadException(ErrorCode.UNKNOWN, "unexpected failure: " + failure, failure);
    };
  }

  /** Returns the same failure with a leading phrase that says what was being done. */
  public OffloadException within(String context) {
    return new OffloadException(code, context + ": " + getMessage(), this);
  }

  /** Returns the kind of failure. */
  public ErrorCode code() {
    return code;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
