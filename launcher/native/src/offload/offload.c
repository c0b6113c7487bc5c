// liboffload's C API. It is in the same file as libomptarget, under a second name, so that a
// process with both has one runtime.
#include "../guest/guest.h"
#include "../omptarget/protocol.h"
#include "functions.h"
#include <stddef.h>

typedef uintptr_t pointer;

typedef const struct error {
  int code;
  const char *details;
} *result;

enum { INVALID_NULL_POINTER = 4, UNINITIALIZED = 18 };

#define AS_NUMBER(name, parameters, words) NUMBER_##name,
enum function { INIT, SHUT_DOWN, DEVICE_AT, REGISTER_RPC_CALLBACK, FORWARDED_FUNCTIONS(AS_NUMBER) };

#define WORDS(...) ((uint64_t[]){__VA_ARGS__})

static result forward(enum function function, const uint64_t *words) {
  static const struct error
      not_started = {UNINITIALIZED, "olInit has not been called"},
      forked = {UNINITIALIZED, "a process that was forked after its parent used a device has none"},
      stopped = {UNINITIALIZED, "the runtime has stopped or failed"};
  if (guest_is_forked())
    return &forked;
  if (function != INIT && !guest_is_running())
    return &not_started;
  int64_t answer = guest_call(OP_OFFLOAD, function, (int64_t)words, 0, 0, 0);
  return answer < 0 ? &stopped : (result)answer;
}

// The WithCodeLoc forms have one more parameter at the end, which only LLVM's tracing reads.
#define WITH_LOCATION(name) EXPORT typeof(name) name##WithCodeLoc __attribute__((alias(#name)));

#define AS_FUNCTION(name, parameters, words)                                                       \
  EXPORT result name parameters { return forward(NUMBER_##name, words); }                          \
  WITH_LOCATION(name)

FORWARDED_FUNCTIONS(AS_FUNCTION)

EXPORT result olInit(void) { return forward(INIT, NULL); }
WITH_LOCATION(olInit)

EXPORT result olShutDown(void) { return forward(SHUT_DOWN, NULL); }
WITH_LOCATION(olShutDown)

EXPORT result olPlatformRegisterRPCCallback(pointer platform, void *callback) {
  guest_keep_loaded(callback);
  return forward(REGISTER_RPC_CALLBACK, WORDS(platform, (pointer)callback));
}
WITH_LOCATION(olPlatformRegisterRPCCallback)

// The callback is the program's code, so the loop is here.
EXPORT result olIterateDevices(bool (*callback)(pointer device, void *data), void *data) {
  static const struct error no_callback = {INVALID_NULL_POINTER, "the callback is a null pointer"};
  for (uint64_t index = 0;; index++) {
    pointer device = 0;
    result failure = callback ? forward(DEVICE_AT, WORDS(index, (pointer)&device)) : &no_callback;
    if (failure || !device || !callback(device, data))
      return failure;
  }
}
WITH_LOCATION(olIterateDevices)
