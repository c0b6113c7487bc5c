// The program's own RPC callbacks. They may register from a constructor, which must not start Java.
#include "omptarget.h"
#include <stdlib.h>

struct callback {
  void *function;
  struct callback *_Atomic next;
};

static struct callback *_Atomic callbacks;

// Java drops those that it has already.
void announce_rpc_callbacks(void) {
  for (struct callback *callback = callbacks; callback; callback = callback->next)
    call_java(OP_ADD_RPC_CALLBACK, WORD(callback->function), 0, 0, 0, 0);
}

EXPORT void __tgt_register_rpc_callback(unsigned (*function)(void *port, unsigned lanes)) {
  struct callback *callback = function ? calloc(1, sizeof *callback) : NULL;
  if (!callback)
    fatal("__tgt_register_rpc_callback %s", function ? "is out of memory" : "was given null");
  guest_keep_loaded(callback->function = (void *)function);
  struct callback *_Atomic *link = &callbacks;
  for (struct callback *last = NULL; !atomic_compare_exchange_strong(link, &last, callback);
       last = NULL)
    link = &last->next;
  if (guest_is_running())
    announce_rpc_callbacks();
}
