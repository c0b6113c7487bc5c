// The program behind `gantry replay`, which has checked its arguments. It is native so that a host
// image finds libomp, and a stack, as it did in the program that was recorded.
#include <stdlib.h>

int __gantry_replay(const char *file, int device, const char *team_counts, int repeats);

int main(int count, char **arguments) {
  return count == 5
             ? __gantry_replay(arguments[1], atoi(arguments[2]), arguments[3], atoi(arguments[4]))
             : EXIT_FAILURE;
}
