// What main.c runs, in C++: a static object's destructor offloads.
#include <cstdio>
#include <cstdlib>

extern "C" {
#include "subject.c"
}

static struct Ending {
  ~Ending() { end_subject(); }
} ending;
