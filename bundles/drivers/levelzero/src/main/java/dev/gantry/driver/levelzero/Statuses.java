package dev.gantry.driver.levelzero;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.lang.reflect.Field;

/** What Level Zero's statuses mean. */
final class Statuses {
  private Statuses() {}

  static ErrorCode codeOf(int status) {
    return switch (status) {
      case ZeAbi.ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
          ZeAbi.ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
          ZeAbi.ZE_RESULT_ERROR_UNSUPPORTED_SIZE ->
          ErrorCode.OUT_OF_RESOURCES;
      case ZeAbi.ZE_RESULT_ERROR_MODULE_BUILD_FAILURE,
          ZeAbi.ZE_RESULT_ERROR_INVALID_NATIVE_BINARY ->
          ErrorCode.INVALID_BINARY;
      case ZeAbi.ZE_RESULT_ERROR_MODULE_LINK_FAILURE,
          ZeAbi.ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED ->
          ErrorCode.LINK_FAILURE;
      case ZeAbi.ZE_RESULT_ERROR_INVALID_ARGUMENT -> ErrorCode.INVALID_ARGUMENT;
      case ZeAbi.ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION -> ErrorCode.INVALID_SIZE;
      case ZeAbi.ZE_RESULT_ERROR_UNSUPPORTED_FEATURE -> ErrorCode.UNSUPPORTED;
      default -> ErrorCode.BACKEND_FAILURE;
    };
  }

  /** Tells whether a device can do nothing more after it. */
  static boolean isFinal(int status) {
    return status == ZeAbi.ZE_RESULT_ERROR_DEVICE_LOST
        || status == ZeAbi.ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET;
  }

  /** Level Zero has no function that names a status, so the name is that of the constant. */
  static String describe(int status) {
    try {
      for (Field constant : ZeAbi.class.getDeclaredFields()) {
        if (constant.getName().startsWith("ZE_RESULT_") && constant.getInt(null) == status) {
          return constant.getName();
        }
      }
    } catch (IllegalAccessException failure) {
      throw OffloadException.from(failure);
    }
    return "status 0x" + Integer.toHexString(status);
  }
}
