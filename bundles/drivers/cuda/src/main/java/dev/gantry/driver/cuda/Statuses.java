package dev.gantry.driver.cuda;

import dev.gantry.ErrorCode;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.spi.ffi.NativeMemory;

/** What libcuda's statuses mean. */
final class Statuses {
  private Statuses() {}

  static ErrorCode codeOf(int status) {
    return switch (status) {
      case CudaAbi.CUDA_ERROR_OUT_OF_MEMORY, CudaAbi.CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ->
          ErrorCode.OUT_OF_RESOURCES;
      case CudaAbi.CUDA_ERROR_INVALID_IMAGE,
          CudaAbi.CUDA_ERROR_NO_BINARY_FOR_GPU,
          CudaAbi.CUDA_ERROR_INVALID_PTX,
          CudaAbi.CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
          CudaAbi.CUDA_ERROR_INVALID_SOURCE ->
          ErrorCode.INVALID_BINARY;
      case CudaAbi.CUDA_ERROR_NO_DEVICE, CudaAbi.CUDA_ERROR_NOT_FOUND -> ErrorCode.NOT_FOUND;
      case CudaAbi.CUDA_ERROR_INVALID_VALUE -> ErrorCode.INVALID_ARGUMENT;
      default -> ErrorCode.BACKEND_FAILURE;
    };
  }

  /** Tells whether a context can do nothing more after it. */
  static boolean isFinal(int status) {
    return switch (status) {
      case CudaAbi.CUDA_ERROR_ILLEGAL_ADDRESS,
          CudaAbi.CUDA_ERROR_LAUNCH_TIMEOUT,
          CudaAbi.CUDA_ERROR_ASSERT,
          CudaAbi.CUDA_ERROR_HARDWARE_STACK_ERROR,
          CudaAbi.CUDA_ERROR_ILLEGAL_INSTRUCTION,
          CudaAbi.CUDA_ERROR_MISALIGNED_ADDRESS,
          CudaAbi.CUDA_ERROR_INVALID_ADDRESS_SPACE,
          CudaAbi.CUDA_ERROR_INVALID_PC,
          CudaAbi.CUDA_ERROR_LAUNCH_FAILED,
          CudaAbi.CUDA_ERROR_ECC_UNCORRECTABLE,
          CudaAbi.CUDA_ERROR_CONTEXT_IS_DESTROYED,
          CudaAbi.CUDA_ERROR_DEINITIALIZED ->
          true;
      default -> false;
    };
  }

  static String describe(int status) {
    String name = text(Cuda.GET_ERROR_NAME, status);
    String meaning = text(Cuda.GET_ERROR_STRING, status);
    return (name.isEmpty() ? "status " + status : name)
        + (meaning.isEmpty() ? "" : " (" + meaning + ")")
        + (status == CudaAbi.CUDA_ERROR_HARDWARE_STACK_ERROR
            ? "; " + Limits.STACK_SIZE + " sets the stack's size"
            : "");
  }

  private static String text(Cuda getter, int status) {
    long out = OutWords.cleared(0);
    boolean known = getter.status(status, out, 0, 0, 0, 0) == CudaAbi.CUDA_SUCCESS;
    return known && NativeMemory.getLong(out) != 0
        ? NativeMemory.getString(NativeMemory.getLong(out))
        : "";
  }
}
