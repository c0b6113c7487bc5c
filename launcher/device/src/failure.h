// How the libraries of a GPU end a kernel that cannot go on. The host reports the cause.
#pragma once

#include <stdint.h>

_Noreturn void __gantry_fail(const char *cause);
_Noreturn void __gantry_fail_for_memory(uint64_t bytes);
