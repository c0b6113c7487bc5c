// What the parts of the C and C++ libraries for GPUs share. None of them calls the host.
#pragma once

#include "../failure.h"
#include <stdbool.h>
#include <stddef.h>

// A program, or LLVM's GPU libc, may have its own.
#define REPLACEABLE __attribute__((weak))
#define UNUSED __attribute__((unused))

void *malloc(size_t bytes);
void free(void *memory);
size_t strnlen(const char *text, size_t limit);
