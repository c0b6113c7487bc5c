#pragma once
#include "../omptarget/protocol.h"

// From now on, what is written to stdout waits for the runtime to take it.
void collect_output(struct serving_process *process);
