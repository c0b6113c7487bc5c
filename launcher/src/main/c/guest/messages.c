#include "guest.h"
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void print_line(const char *kind, const char *format, va_list arguments) {
  char line[2048];
  size_t length = (size_t)snprintf(line, sizeof line, "gantry: %s: ", kind);
  vsnprintf(line + length, sizeof line - length - 1, format, arguments);
  for (; line[length]; length++)
    if ((unsigned char)line[length] < ' ')
      line[length] = ' ';
  line[length++] = '\n';
  if (write(STDERR_FILENO, line, length) < 0)
    return; // There is nowhere left to report it.
}

#define PRINT_LINE(kind)                                                                           \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  print_line(kind, format, arguments);                                                             \
  va_end(arguments)

void print_warning(const char *format, ...) { PRINT_LINE("warning"); }

void print_error(const char *format, ...) { PRINT_LINE("error"); }

void fatal(const char *format, ...) {
  static atomic_flag reported = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&reported))
    sleep(5); // The first thread is ending the process.
  PRINT_LINE("error");
  end_with_failure();
}

// Exit handlers are skipped: they may offload again, and libomp's waits for the very threads that
// can be here. Its one duty, removing the file by which it detects a second copy, is done instead.
void end_with_failure(void) {
  char registration[80];
  snprintf(registration, sizeof registration, "/dev/shm/__KMP_REGISTERED_LIB_%d_%d", (int)getpid(),
           (int)getuid());
  unlink(registration);
  alarm(5); // Another thread may hold a stream for good, blocked in a read.
  fflush(stdout);
  fflush(NULL);
  _exit(1);
}
