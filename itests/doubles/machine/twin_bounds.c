// Linked into each twin, to tell the machine where its parts are.
#include "machine.h"

extern char __ehdr_start[], _end[], __start_twin_shared[], __stop_twin_shared[];

__attribute__((used, section("twin_shared"))) static char never_empty;
__attribute__((visibility("hidden"))) _Alignas(1024) char dynamic_shared[MAX_DYNAMIC_SHARED];

char *twin_begin = __ehdr_start, *twin_end = _end, *twin_dynamic_shared = dynamic_shared;
char *twin_shared_begin = __start_twin_shared, *twin_shared_end = __stop_twin_shared;
