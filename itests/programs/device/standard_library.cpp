// Containers, abstract classes and <cmath> work on a GPU. What would throw ends the kernel by name.
// GPU-ONLY
// FLAGS: -lm -Wno-openmp-mapping
// RUN:
// RUN: range => 1 gantry: error: .*it throws std::out_of_range.*
// RUN: pure => 1 gantry: error: .*it calls a pure virtual function.*
#include "check.h"
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numeric>
#include <string_view>
#include <vector>

#pragma omp begin declare target
struct Shape {
  explicit Shape(bool asks_early) {
    if (asks_early)
      ask(this);
  }
  virtual ~Shape() = default;
  virtual double area() const = 0;
  __attribute__((noinline, optnone)) static double ask(const Shape *it) { return it->area(); }
};

struct Square : Shape {
  double side;
  Square(double side, bool asks_early) : Shape(asks_early), side(side) {}
  double area() const override { return side * side; }
};

static double compute(int count, int index, bool asks_early) {
  std::vector<double> values;
  for (int at = 0; at < count; at++)
    values.push_back(std::sin(at) + std::pow(1.5, at));
  std::array<int, 3> small{4, 5, 6};
  Shape *shape = new Square(count, asks_early);
  double area = Shape::ask(shape);
  delete shape;
  std::complex<double> z(0.5, count);
  return std::accumulate(values.begin(), values.end(), area) + small.at(index) +
         *std::max_element(values.begin(), values.end()) + std::abs(std::exp(z) / std::sqrt(z)) +
         std::string_view("a needle").substr(index).find("needle");
}
#pragma omp end declare target

int main(int argc, char **argv) {
  int count = 9 + argc, index = SCENARIO("range") ? 3 : 1;
  bool asks_early = SCENARIO("pure");
  double result;
#pragma omp target map(from : result)
  result = compute(count, index, asks_early);
  return verdict_of(std::fabs(result - compute(count, index, false)) < 1e-12);
}
