/// \file
/// Plane rotations on the host.
#pragma once

#include <perch/expression/concepts.hpp>

#include <cmath>
#include <complex>

namespace perch::detail {

template <class T>
T conjugate_number(T number) {
  if constexpr (complex_element<T>) {
    return std::conj(number);
  } else {
    return number;
  }
}

template <class T>
struct rotation {
  T c = 1;
  T s = 0;

  /// The rotation that turns `(a, b)` into its length and zero. It sets `a` to that length.
  static rotation zeroing(T& a, T b) {
    const double length = std::hypot(std::abs(a), std::abs(b));
    const rotation made = length == 0 ? rotation() : rotation{a / length, b / length};
    a = length;
    return made;
  }

  void apply(T& a, T& b) const {
    const T turned = conjugate_number(c) * a + conjugate_number(s) * b;
    b = c * b - s * a;
    a = turned;
  }
};

}  // namespace perch::detail
