/// \file
/// Element types as NumPy names them, and its rules for mixing them.
#pragma once

#include <perch/backend/operations/element_type.hpp>
#include <perch/backend/text.hpp>

#include <complex>
#include <cstddef>
#include <cstdint>

#include "common.hpp"

namespace perch::python {

/// In rising order: each can hold the numbers of those before it.
enum class category : std::uint8_t { boolean, integer, real, complex };

struct dtype {
  element_type element = element_type::f32;
  bool is_bool = false;  ///< The engine has no such type, and sees bytes that are 0 or 1.

  [[nodiscard]] category kind() const;
  [[nodiscard]] std::size_t bytes() const { return facts(element).bytes; }
  [[nodiscard]] bool is_unsigned() const { return facts(element).name.front() == 'u'; }
  [[nodiscard]] const char* name() const;

  /// Whether kernels compute with it in a wider type.
  [[nodiscard]] bool is_narrow() const { return working_type(element) != element; }

  /// The type of a complex number's parts. Any other stays as it is.
  [[nodiscard]] dtype real_part() const;

  friend bool operator==(const dtype&, const dtype&) = default;
};

inline constexpr dtype boolean{element_type::u8, true};
inline constexpr dtype int64{element_type::i64};
inline constexpr dtype uint64{element_type::u64};
inline constexpr dtype float32{element_type::f32};
inline constexpr dtype float64{element_type::f64};

/// The type in which arrays of two types meet.
dtype promote(dtype a, dtype b);

/// The type in which an array meets one of Python's own numbers, which have no size.
dtype promote(dtype array, category number);

/// The nearest of the four types that solvers and transforms take.
dtype solver_type(dtype type);

/// \param named Anything that `numpy.dtype` takes.
dtype dtype_from(nb::handle named);

nb::object numpy_dtype(dtype type);

/// Calls `visit.operator()<T>()` with the C++ type of a `solver_type`.
template <class Visitor>
auto with_solver_type(element_type type, const Visitor& visit) {
  switch (type) {
    case element_type::f32:
      return visit.template operator()<float>();
    case element_type::f64:
      return visit.template operator()<double>();
    case element_type::c32:
      return visit.template operator()<std::complex<float>>();
    case element_type::c64:
      return visit.template operator()<std::complex<double>>();
    default:
      fail<error>({"elements of type ", dtype{type}.name(), " must be converted first"});
  }
}

}  // namespace perch::python
