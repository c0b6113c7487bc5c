// A call of a pure virtual function is named. For NVIDIA, clang leaves the vtable's slot null.
// GPU-ONLY: gfx
// RUN:
// RUN: early => 1 gantry: error: .*it calls a pure virtual function.*
#include "check.h"

#pragma omp begin declare target
struct Shape {
  explicit Shape(bool asks_early) {
    if (asks_early)
      ask(this);
  }
  virtual int corners() const = 0;
  __attribute__((noinline, optnone)) static int ask(const Shape *it) { return it->corners(); }
};

struct Square : Shape {
  using Shape::Shape;
  int corners() const override { return 4; }
};
#pragma omp end declare target

int main(int argc, char **argv) {
  bool asks_early = SCENARIO("early");
  int corners;
#pragma omp target map(from : corners)
  {
    Square square(asks_early);
    corners = Shape::ask(&square);
  }
  return verdict_of(corners == 4);
}
