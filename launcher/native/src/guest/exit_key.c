// A key whose destructor runs after those of the program's keys.
#include "guest.h"

// glibc gives out the lowest free key, and runs destructors in the order of their keys, for four
// rounds. Half of its keys are passed over, which leaves the rest to other threads meanwhile.
bool create_last_key(pthread_key_t *key, void (*destructor)(void *)) {
  pthread_key_t passed[512];
  unsigned count = 0;
  while (count < COUNT_OF(passed) && pthread_key_create(&passed[count], destructor) == 0)
    count++;
  if (count == 0)
    return false;
  *key = passed[--count];
  while (count > 0)
    pthread_key_delete(passed[--count]);
  return true;
}
