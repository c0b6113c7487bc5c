// Kernels on a processor call the C library themselves. This keeps their stdout for the program's.
#include "output.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct serving_process *shared;
static char *text;
static size_t begin, end, capacity;

static ssize_t append(void *unused, const char *bytes, size_t size) {
  (void)unused;
  pthread_mutex_lock(&lock);
  if (end + size > capacity) {
    size_t wanted = 2 * (end - begin + size);
    char *larger = malloc(wanted);
    if (!larger) {
      pthread_mutex_unlock(&lock);
      return 0;
    }
    if (text)
      memcpy(larger, text + begin, end - begin);
    free(text);
    text = larger, capacity = wanted, end -= begin, begin = 0;
  }
  memcpy(text + end, bytes, size);
  end += size;
  shared->output_bytes = end - begin;
  pthread_mutex_unlock(&lock);
  return (ssize_t)size;
}

static uint64_t take(char *into, uint64_t room, uint64_t all) {
  pthread_mutex_lock(&lock);
  size_t size = end - begin < room ? end - begin : room;
  const char *line_end = memrchr(text + begin, '\n', size);
  if (!all || size == room)
    size = line_end ? (size_t)(line_end + 1 - text) - begin : size == room ? size : 0;
  memcpy(into, text + begin, size);
  begin += size;
  shared->output_bytes = end - begin;
  pthread_mutex_unlock(&lock);
  return size;
}

// For a kernel that calls exit.
static void write_rest(void) {
  for (ssize_t written = 1; begin < end && written > 0; begin += (size_t)written)
    written = write(STDOUT_FILENO, text + begin, end - begin);
}

void collect_output(struct serving_process *process) {
  shared = process;
  process->take_output = take;
  FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = append});
  if (stream) {
    setvbuf(stream, NULL, _IONBF, 0);
    stdout = stream;
    atexit(write_rest);
  }
}
