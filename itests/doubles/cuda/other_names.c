// The real library also has each function under the name it had before its latest version.
// LLVM's runtime turns its plugin off unless it finds all of these, even those that it never calls.
#include "machine.h"

enum { NOT_SUPPORTED = 801 };

// cuda.h is left out, as it would rename them.
#define OLD_NAME(name)                                                                             \
  __asm__(".globl " #name "\n.type " #name ", @function\n" #name ": jmp " #name "_v2@PLT");

#define ABSENT(name)                                                                               \
  __attribute__((visibility("default"))) int name(void) {                                          \
    complain("it lacks " #name);                                                                   \
    return NOT_SUPPORTED;                                                                          \
  }

// clang-format off
OLD_NAME(cuDeviceGetUuid) OLD_NAME(cuDevicePrimaryCtxRelease) OLD_NAME(cuDevicePrimaryCtxSetFlags)
OLD_NAME(cuEventDestroy) OLD_NAME(cuEventElapsedTime) OLD_NAME(cuStreamDestroy)
OLD_NAME(cuMemcpyDtoDAsync) OLD_NAME(cuMemcpyDtoH) OLD_NAME(cuMemcpyDtoHAsync)
OLD_NAME(cuMemcpyHtoD) OLD_NAME(cuMemcpyHtoDAsync) OLD_NAME(cuModuleGetGlobal)

 ABSENT(cuMemAllocAsync) ABSENT(cuMemFreeAsync) ABSENT(cuStreamAddCallback)
ABSENT(cuMemsetD16Async) ABSENT(cuMemsetD2D8Async) ABSENT(cuMemsetD2D16Async) ABSENT(cuMemsetD2D32Async)
ABSENT(cuMemAddressFree) ABSENT(cuMemAddressReserve) ABSENT(cuMemCreate) ABSENT(cuMemRelease)
ABSENT(cuMemMap) ABSENT(cuMemUnmap) ABSENT(cuMemSetAccess) ABSENT(cuMemGetAllocationGranularity)
ABSENT(cuMemGetInfo)
    // clang-format on
