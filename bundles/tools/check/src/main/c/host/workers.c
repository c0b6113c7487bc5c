// Starts workers, and hands them their work.
#include "host.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { GLANCE_NANOS = 20000000, SECOND_NANOS = 1000000000, FIRST_OWN_DESCRIPTOR = 128 };
enum { STOP_PATIENCE_MILLISECONDS = 3000 };

typedef void (*program_call_fn)(void (*work)(void *), void *argument);

// Each end of a worker's socket closes when its process ends.
static int lifelines[DEVICES];
static pid_t owner;

static char **environment_with(char *library_path) {
  size_t count = 0, kept = 0;
  while (environ[count])
    count++;
  char **environment = calloc(count + 2, sizeof *environment);
  for (size_t index = 0; environment && index < count; index++)
    if (strncmp(environ[index], "LD_LIBRARY_PATH=", 16) != 0 &&
        strncmp(environ[index], "GANTRY_", 7) != 0)
      environment[kept++] = environ[index];
  if (environment)
    environment[kept] = library_path;
  return environment;
}

static int moved_aside(int descriptor) {
  int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_OWN_DESCRIPTOR);
  return moved < 0 ? descriptor : (close(descriptor), moved);
}

// Returns 0 or why it cannot. The last argument is the worker's LD_LIBRARY_PATH, with its name.
EXPORT const char *gantry_check_spawn(int device, int count, int memory_file, const char *program,
                                      char *library_path) {
  for (struct channel *channel = COMMON->workers[device].channels;
       channel < COMMON->workers[device].channels + CHANNELS; channel++) {
    sem_init(&channel->requested, true, 0);
    sem_init(&channel->done, true, 0);
  }
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return strerror(errno);
  owner = getpid();
  lifelines[device] = moved_aside(ends[0]);
  int far_end = moved_aside(ends[1]);
  char index_text[16], count_text[16];
  snprintf(index_text, sizeof index_text, "%d", device);
  snprintf(count_text, sizeof count_text, "%d", count);
  char *arguments[] = {"gantry-check-worker", index_text, count_text, NULL};
  char **environment = environment_with(library_path);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, memory_file, MEMORY_FILE);
  posix_spawn_file_actions_adddup2(&actions, far_end, LIFELINE);
  pid_t child;
  int status =
      environment ? posix_spawn(&child, program, &actions, NULL, arguments, environment) : ENOMEM;
  posix_spawn_file_actions_destroy(&actions);
  free(environment);
  close(far_end);
  if (status != 0)
    return strerror(status);
  waitpid(child, NULL, 0);
  return NULL;
}

static bool has_ended(int device, int milliseconds) {
  return poll(&(struct pollfd){lifelines[device], POLLIN, 0}, 1, milliseconds) > 0;
}

// The worker starts a channel's thread when the one before has its first request.
static struct channel *take_channel(int device) {
  for (;; sched_yield())
    for (int index = 0; index < CHANNELS; index++)
      if (!atomic_exchange(&COMMON->workers[device].channels[index].taken, true))
        return &COMMON->workers[device].channels[index];
}

// Returns false if the worker has ended, or if device code has called exit().
static bool carry_out(int device, struct channel *channel, enum request request) {
  // A kernel's output follows what the program has written so far.
  if (ftrylockfile(stdout) == 0) {
    fflush(stdout);
    funlockfile(stdout);
  }
  channel->request = request;
  sem_post(&channel->requested);
  for (;;) {
    struct timespec limit;
    clock_gettime(CLOCK_MONOTONIC, &limit);
    limit.tv_sec += (limit.tv_nsec += GLANCE_NANOS) / SECOND_NANOS;
    limit.tv_nsec %= SECOND_NANOS;
    if (sem_clockwait(&channel->done, CLOCK_MONOTONIC, &limit) == 0)
      return true;
    bool ended = has_ended(device, 0);
    if (request == LAUNCH || request == LOAD)
      channel->exit_status = atomic_exchange(&COMMON->workers[device].exit_status, 0);
    if (ended || channel->exit_status)
      return false;
  }
}

// `text` has the path, and then why the load has failed. Returns the handle or 0.
EXPORT uint64_t gantry_check_load(int device, int number, char *text, size_t text_bytes,
                                  uint64_t *base) {
  struct channel *channel = take_channel(device);
  snprintf(channel->text, sizeof channel->text, "%s", text);
  channel->words[0] = (uint64_t)number;
  bool done = carry_out(device, channel, LOAD);
  snprintf(text, text_bytes, "%s", done ? channel->text : "the checker's worker has ended");
  uint64_t handle = done ? channel->result : 0;
  *base = channel->words[0];
  channel->taken = channel->exit_status != 0;
  return handle;
}

EXPORT void gantry_check_unload(int device, uint64_t handle) {
  struct channel *channel = take_channel(device);
  channel->words[0] = handle;
  carry_out(device, channel, UNLOAD);
  channel->taken = false;
}

// Copies from what only the worker has, such as a kernel's stack. Returns false if it has ended.
EXPORT bool gantry_check_fetch(int device, char *to, uintptr_t from, size_t size) {
  struct channel *channel = take_channel(device);
  bool done = true;
  for (size_t at = 0; done && at < size; at += sizeof channel->words) {
    channel->source = from + at;
    channel->source_bytes = size - at < sizeof channel->words ? size - at : sizeof channel->words;
    done = carry_out(device, channel, FETCH);
    memcpy(to + at, channel->words, channel->source_bytes);
  }
  channel->taken = false;
  return done;
}

static void exit_as_kernel_did(void *status) { exit((int)(intptr_t)status); }

// `kernel` has the function, and for flang's the starter of its teams and its environment. Returns
// false if the worker has ended.
EXPORT bool gantry_check_launch(int device, const uint64_t *kernel, const void *arguments,
                                size_t argument_bytes, program_call_fn as_program) {
  struct channel *channel = take_channel(device);
  channel->function = kernel[0];
  channel->teams = kernel[1];
  channel->environment = kernel[2];
  memcpy(channel->words, arguments, argument_bytes);
  bool done = carry_out(device, channel, LAUNCH);
  if (channel->exit_status)
    as_program(exit_as_kernel_did, (void *)(intptr_t)(channel->exit_status - 1));
  channel->taken = false;
  return done;
}

// Lets the images run their destructors, unless a kernel is still running.
EXPORT void gantry_check_stop(int device) {
  struct channel *channels = COMMON->workers[device].channels;
  for (int index = 0; index < CHANNELS; index++)
    if (channels[index].taken && !channels[index].exit_status)
      return;
  struct channel *channel = take_channel(device);
  fflush(stdout);
  channel->request = STOP;
  sem_post(&channel->requested);
  has_ended(device, STOP_PATIENCE_MILLISECONDS);
}

// So device code ends when the host device's would: late in exit(), and not after a fatal error.
__attribute__((destructor)) static void stop_workers(void) {
  for (int device = 0; device < DEVICES; device++)
    if (lifelines[device] && getpid() == owner)
      gantry_check_stop(device);
}
