// Warm constructs allocate nothing under unified shared memory either.
// HOST-DEVICE: it asks the JVM.
// LOCAL: another rank shares no memory.
#include <omp.h>
#pragma omp requires unified_shared_memory
#include "guest/warm_launch_allocates_nothing.c"
