// Containers, abstract classes and <cmath> work on a GPU. What would throw ends the kernel by name.
// GPU-ONLY
// FLAGS: -lm -Wno-openmp-mapping
// RUN:
// RUN: range => 1 gantry: error: .*it throws std::out_of_range.*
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
  virtual ~Shape() = default;
  virtual double area() const = 0;
  __attribute__((noinline, optnone)) static double ask(const Shape *it) { return it->area(); }
};

struct Square : Shape {
  double side;
  explicit Square(double side) : side(side) {}
  double area() const override { return side * side; }
};

static double compute(int count, int index) {
  std::vector<double> values;
  for (int at = 0; at < count; at++)
    values.push_back(std::sin(at) + std::pow(1.5, at));
  std::array<int, 3> small{4, 5, 6};
  Shape *shape = new Square(count);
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
  double result;
#pragma omp target map(from : result)
  result = compute(count, index);
  return verdict_of(std::fabs(result - compute(count, index)) < 1e-12);
}
