// Linux empties /proc/net when the main thread ends, though the process lives on. A driver's
// libraries still read it: UCX aborts in MPI_Finalize if it cannot. So they get their thread's.
#include "internal.h"
#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char NETWORK_FOLDER[] = "/proc/net/";

static FILE *fopen_without_main_thread(const char *path, const char *mode) {
  size_t length = sizeof NETWORK_FOLDER - 1;
  if (!guest_works_for_runtime() || strncmp(path, NETWORK_FOLDER, length) != 0)
    return fopen(path, mode);
  char own[PATH_MAX];
  snprintf(own, sizeof own, "/proc/thread-self/net/%s", path + length);
  return fopen(own, mode);
}

void network_files_outlive_main_thread(void) {
  import_replace_in_libraries((struct import){"fopen", (void *)fopen_without_main_thread});
}
