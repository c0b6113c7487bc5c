// What the files share that stand in for guest/ in a container.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// libraries.c

// Notes where libomp and this library are. Call it once, before the others.
void locate_runtimes(void);
bool is_in_libomp(uintptr_t address);
// Returns the nearest return address on this thread's stack that is in neither, or else 1.
uintptr_t find_foreign_caller(void);

// guard.c

// Leaves the function that this thread has called through a guard, unless that is not safe now.
void leave_guarded_call(void);
