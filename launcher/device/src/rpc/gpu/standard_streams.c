// Apart from the rest, because clang refers to these in code that prints nothing.
#include "streams.h"

REPLACEABLE FILE *stdin = STDIN;
REPLACEABLE FILE *stdout = STDOUT;
REPLACEABLE FILE *stderr = STDERR;
