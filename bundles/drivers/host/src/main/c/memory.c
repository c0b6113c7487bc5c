// How much memory this process may have. The JDK can tell too, but loads many classes to do it.
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// A group is held to the limits of all those above it. One that has none says "max".
static uint64_t least_limit(const char *root, char *group, const char *name, uint64_t least) {
  for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
    *end = '\0';
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s%s/%s", root, group, name);
    FILE *file = fopen(path, "re");
    uint64_t limit;
    if (file && fscanf(file, "%lu", &limit) == 1 && limit < least)
      least = limit;
    if (file)
      fclose(file);
  }
  return least;
}

__attribute__((visibility("default"))) uint64_t gantry_host_memory_bytes(void) {
  uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
  FILE *groups = fopen("/proc/self/cgroup", "re");
  for (char line[PATH_MAX]; groups && fgets(line, sizeof line, groups);) {
    line[strcspn(line, "\n")] = '\0';
    char *of_version_1 = strstr(line, ":memory:");
    if (of_version_1)
      bytes = least_limit("/sys/fs/cgroup/memory", of_version_1 + strlen(":memory:"),
                          "memory.limit_in_bytes", bytes);
    else if (strncmp(line, "0::", 3) == 0)
      bytes = least_limit("/sys/fs/cgroup", line + 3, "memory.max", bytes);
  }
  if (groups)
    fclose(groups);
  return bytes;
}
