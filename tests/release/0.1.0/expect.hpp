// Checks that need nothing but Perch and the standard library.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdio>
#include <vector>

inline int failures = 0;

inline void expect(bool holds, const char* file, int line, const char* claim) {
  if (!holds) {
    std::printf("%s:%d: false: %s\n", file, line, claim);
    ++failures;
  }
}

#define EXPECT(...) expect((__VA_ARGS__), __FILE__, __LINE__, #__VA_ARGS__)

using doubles = std::vector<double>;
using floats = std::vector<float>;

/// The elements of a container or view, in its own layout.
template <class X>
auto values(const X& x) {
  std::vector<typename X::value_type> host(x.size());
  copy(x, host);
  return host;
}

inline bool near(double actual, double expected, double tolerance = 1e-9) {
  return std::abs(actual - expected) <= tolerance * (1 + std::abs(expected));
}

inline bool near(const doubles& actual, const doubles& expected, double tolerance = 1e-9) {
  bool all = actual.size() == expected.size();
  for (std::size_t i = 0; all && i < actual.size(); ++i) {
    all = near(actual[i], expected[i], tolerance);
  }
  return all;
}

template <class Error, class Action>
bool throws(Action action) {
  try {
    action();
  } catch (const Error&) {
    return true;
  }
  return false;
}
