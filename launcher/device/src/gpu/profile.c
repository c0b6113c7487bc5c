// What instrumented code links against. The host reads the counters; values are not profiled.
#include "runtime.h"

int __llvm_profile_runtime;

void __llvm_profile_instrument_target(uint64_t value UNUSED, void *record UNUSED,
                                      uint32_t site UNUSED) {}
void __llvm_profile_instrument_memop(uint64_t value UNUSED, void *record UNUSED,
                                     uint32_t site UNUSED) {}
