// A kernel that faults, for a debugger.
int main(void) {
#pragma omp target
  *(volatile int *)8 = 1;
}
