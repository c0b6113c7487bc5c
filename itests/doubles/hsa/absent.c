// LLVM's runtime turns its plugin off unless it finds these, although it never calls them.
#include "machine.h"

enum { ERROR = 0x1000 };

#define ABSENT(name)                                                                               \
  __attribute__((visibility("default"))) int name(void) {                                          \
    complain("it lacks " #name);                                                                   \
    return ERROR;                                                                                  \
  }

ABSENT(hsa_code_object_deserialize)
ABSENT(hsa_code_object_destroy)
ABSENT(hsa_executable_create)
ABSENT(hsa_executable_load_code_object)
ABSENT(hsa_executable_iterate_symbols)
