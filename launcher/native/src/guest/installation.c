// Finds the installation that this library is part of, and makes the JVM's options from it.
#include "internal.h"
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  MAX_HEAP_MEGABYTES = 4096,
  MIN_HEAP_MEGABYTES = 32,
  HEAP_SHARE_OF_ADDRESS_LIMIT = 10,
  OPTIONS_FOR_BOOT = 3,
};

static char *home;

__attribute__((format(printf, 1, 2))) static char *text(const char *format, ...) {
  char *result;
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&result, format, arguments) < 0)
    fatal("out of memory while starting");
  va_end(arguments);
  return result;
}

// The path is resolved at load, as it may be relative to a folder that the program then leaves.
__attribute__((constructor)) static void find_home(void) {
  Dl_info library;
  if (dladdr((void *)find_home, &library) && (home = realpath(library.dli_fname, NULL)))
    for (int level = 0; level < 2 && strrchr(home, '/'); level++)
      *strrchr(home, '/') = '\0';
}

static void require_private(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0)
    fatal("the installation is incomplete: cannot read %s", path);
  if (status.st_mode & S_IWOTH)
    fatal("refusing to load code from %s, which any user can write; run chmod o-w on it", path);
}

static int is_jar(const struct dirent *entry) {
  const char *extension = strrchr(entry->d_name, '.');
  return extension && strcmp(extension, ".jar") == 0;
}

// The order has to be the one that the start-up cache was made with, whatever the locale.
static int by_bytes(const struct dirent **a, const struct dirent **b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

static void append_jars(char **class_path, const char *folder_name) {
  char *folder = text("%s/%s", home, folder_name);
  require_private(folder);
  struct dirent **entries = NULL;
  int count = scandir(folder, &entries, is_jar, by_bytes);
  for (int index = 0; index < count; index++) {
    char *jar = text("%s/%s", folder, entries[index]->d_name);
    require_private(jar);
    char *longer =
        *class_path ? text("%s:%s", *class_path, jar) : text("-Djava.class.path=%s", jar);
    free(*class_path);
    *class_path = longer;
    free(jar);
    free(entries[index]);
  }
  if (!*class_path)
    fatal("the installation is incomplete: %s has no jars", folder);
  free(entries);
  free(folder);
}

// A JVM may take a cache whatever has become of its jars (JDK-8377932), and then run their old
// classes. The folder "inputs" beside a cache of ours has an empty file with the time of each.
static bool is_stale(const char *cache, const char *class_path) {
  const char *slash = strrchr(cache, '/');
  char *folder = text("%.*sinputs", slash ? (int)(slash + 1 - cache) : 0, cache);
  int inputs = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
  free(folder);
  if (inputs < 0)
    return false;
  bool stale = false;
  char *jars = text("%s", strchr(class_path, '=') + 1), *rest = jars;
  for (char *jar; !stale && (jar = strsep(&rest, ":"));) {
    struct stat now, noted;
    stale = stat(jar, &now) != 0 || fstatat(inputs, strrchr(jar, '/') + 1, &noted, 0) != 0 ||
            now.st_mtime != noted.st_mtime;
  }
  free(jars);
  close(inputs);
  return stale;
}

static void add(struct installation *installation, char *option) {
  if (installation->option_count == COUNT_OF(installation->options) - OPTIONS_FOR_BOOT)
    fatal("GANTRY_JVM_OPTIONS has too many options");
  installation->options[installation->option_count++].optionString = option;
}

// The heap is only reserved, but a limit on address space counts that against the program.
static unsigned long heap_megabytes(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_AS, &limit);
  rlim_t share = (limit.rlim_cur >> 20) / HEAP_SHARE_OF_ADDRESS_LIMIT;
  return share > MAX_HEAP_MEGABYTES   ? MAX_HEAP_MEGABYTES
         : share < MIN_HEAP_MEGABYTES ? MIN_HEAP_MEGABYTES
                                      : share;
}

// Returns a copy of a variable without the spaces around it, or NULL if that leaves nothing.
static char *setting(const char *name) {
  const char *value = getenv(name) ?: "";
  value += strspn(value, " \t");
  int length = (int)strlen(value);
  while (length > 0 && strchr(" \t", value[length - 1]))
    length--;
  return length > 0 ? text("%.*s", length, value) : NULL;
}

void installation_read(struct installation *installation) {
  if (!home)
    fatal("cannot find the folder that libomptarget was loaded from");
  char *link = text("%s/jdk", home);
  installation->jdk = setting("GANTRY_JAVA_HOME") ?: realpath(link, NULL) ?: link;

  require_private(home);
  char *class_path = NULL;
  append_jars(&class_path, "framework");
  append_jars(&class_path, "bundles");
  installation->home = home;
  installation->class_path = class_path;
  add(installation, class_path);
  add(installation, text("-Dgantry.home=%s", home));
  add(installation, text("-XX:VMOptionsFile=%s/etc/jvm.options", home));
  add(installation, text("-Xmx%lum", heap_megabytes()));
  char *cache = setting("GANTRY_AOT_CACHE") ?: text("%s/lib/startup/gantry.aot", home);
  if (strcasecmp(cache, "none") != 0 && access(cache, R_OK) == 0 && !is_stale(cache, class_path)) {
    require_private(cache);
    add(installation, text("-XX:AOTCache=%s", cache));
  }
  char *rest = text("%s", getenv("GANTRY_JVM_OPTIONS") ?: "");
  for (char *option; (option = strsep(&rest, " \t\n"));)
    if (*option)
      add(installation, option);
}
