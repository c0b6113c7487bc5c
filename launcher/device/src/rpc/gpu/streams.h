// A stream is the host's own FILE, or a tag for one of its standard streams.
#pragma once

#include "../client.h"

typedef struct stream FILE;

#define STDIN ((FILE *)1)
#define STDOUT ((FILE *)2)
#define STDERR ((FILE *)3)

enum { END_OF_FILE = -1 };

// Opens the call, among three with consecutive opcodes, that writes to a stream.
INLINE void open_for_stream(gantry_rpc_call *call, uint32_t opcode_for_stdout, FILE *stream) {
  uint32_t which = stream == STDOUT ? 0 : stream == STDERR ? 1 : 2;
  gantry_rpc_open(call, opcode_for_stdout + which);
  if (which == 2)
    SEND_WORDS(call, (uintptr_t)stream);
}

int fprintf(FILE *stream, const char *format, ...);
