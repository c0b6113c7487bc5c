#include "internal.h"
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE_BYTES = 2048 };

static void print_line(const char *kind, const char *format, va_list arguments) {
  char line[LINE_BYTES];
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

static atomic_bool claimed;
static THREAD_LOCAL bool claimed_here;

// The limit is for a first thread that never gets to the end.
static void wait_for_the_end(void) {
  for (unsigned seconds = 30; seconds > 0;)
    seconds = sleep(seconds);
}

void claim_the_end(void) {
  if (!claimed_here && atomic_exchange(&claimed, true) && !guest_is_forked())
    wait_for_the_end();
  claimed_here = true;
}

void yield_to_the_end(void) {
  if (claimed)
    claim_the_end();
}

void fatal(const char *format, ...) {
  char message[LINE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  guest_contain_failure(message);
  claim_the_end();
  print_error("%s", message);
  end_with_failure();
}

// flang's runtime, if the program has it.
__attribute__((weak, visibility("default"))) void _FortranAFlush(int unit);

void remove_libomp_registration(void) {
  char path[80];
  snprintf(path, sizeof path, "/dev/shm/__KMP_REGISTERED_LIB_%d_%d", (int)getpid(), (int)getuid());
  unlink(path);
}

// Exit handlers are skipped: they may offload again, and libomp's waits for the very threads that
// can be here.
static void stand_in_for_exit_handlers(void) {
  enum { ALL_UNITS = -1 };
  remove_libomp_registration();
  alarm(5); // Another thread may hold a stream for good, blocked in a read.
  fflush(stdout);
  if (_FortranAFlush)
    _FortranAFlush(ALL_UNITS);
  fflush(NULL);
}

void end_with_failure(void) {
  claim_the_end();
  stand_in_for_exit_handlers();
  _exit(1);
}

static void end_quickly(int status, void *unused) {
  (void)unused;
  quick_exit(status);
}

void prepare_to_end(void) {
  claim_the_end();
  stand_in_for_exit_handlers();
  on_exit(end_quickly, NULL);
}
