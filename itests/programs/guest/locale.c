// Offloading leaves the program's C locale as it was.
// RUN: LC_ALL=C.UTF-8
#include "check.h"
#include <locale.h>

int main(void) { return verdict_of(offload(1) && !strcmp(setlocale(LC_ALL, NULL), "C")); }
