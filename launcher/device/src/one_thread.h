// The optimiser may let all of a team's threads run the code outside its parallel regions, and
// leave only each store to thread 0. Code that depends on which thread runs it cannot bear that.
#pragma once

// A kernel that can reach this stays generic, since the optimiser does not know what assembly does.
#define KEEP_KERNEL_GENERIC() __asm__ volatile("" : : : "memory")
