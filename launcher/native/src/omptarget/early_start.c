// GANTRY_START=early: the runtime starts beside a program that sets up before it offloads.
#include "omptarget.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

// The question changes nothing. The devices are still numbered at the program's first use of one.
static void *start(void *unused) {
  guest_call(OP_HOLDS_DATA, 0, 0, 0, 0, 0);
  return unused;
}

static bool is_wanted(void) {
  const char *value = getenv("GANTRY_START") ?: "";
  char word[8] = "", rest;
  int words = sscanf(value, " %7s %c", word, &rest);
  if (words == 1 && strcasecmp(word, "early") == 0)
    return true;
  if (words > 1 || (words == 1 && strcasecmp(word, "late") != 0))
    print_warning("GANTRY_START is '%s', but must be early or late", value);
  return false;
}

void start_early_if_wanted(void) {
  static atomic_flag asked = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&asked) || !is_wanted() || guest_has_many_programs() ||
      guest_is_running() || guest_is_forked() || is_offload_disabled())
    return;
  // The thread takes none of the program's signals. If it cannot be made, the start is late.
  sigset_t all;
  sigfillset(&all);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setsigmask_np(&attributes, &all);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  pthread_create(&thread, &attributes, start, NULL);
  pthread_attr_destroy(&attributes);
}
