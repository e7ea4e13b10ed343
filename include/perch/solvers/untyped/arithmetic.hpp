/// \file
/// The operations on untyped values, under the names that the typed ones have. A reduction is lazy
/// here, and is meant to be assigned to a scalar or read.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/map/function.hpp>
#include <perch/solvers/untyped/values.hpp>

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace perch::detail::iterative {

/// The host's type for an element of any type.
using number = std::complex<double>;

constexpr element_type real_type(element_type type) {
  return needs_double(type) ? element_type::f64 : element_type::f32;
}

/// `value`, rounded to `type`.
PERCH_DECL any_expression constant_of(element_type type, number value);

/// The node of an operation whose descriptor is a constant.
PERCH_DECL any_expression call(const operation& op, tensor_type result,
                               std::vector<any_expression> operands);

/// An element function. The arguments have one type, but for real scalars beside complex ones.
PERCH_DECL any_expression apply_to_each(const overloads& function,
                                        std::initializer_list<any_expression> arguments);

PERCH_DECL any_expression element_cast(const any_expression& x, element_type type);
PERCH_DECL any_expression element_abs(const any_expression& x);
PERCH_DECL any_expression conj(const any_expression& x);
PERCH_DECL any_expression element_prod(const any_expression& x, const any_expression& y);

PERCH_DECL any_expression operator+(const any_expression& x, const any_expression& y);
PERCH_DECL any_expression operator-(const any_expression& x, const any_expression& y);
PERCH_DECL any_expression operator*(const any_expression& x, const any_expression& y);
PERCH_DECL any_expression operator*(double factor, const any_expression& x);
PERCH_DECL any_expression operator/(const any_expression& x, const any_expression& y);
PERCH_DECL any_expression operator/(const any_expression& x, double divisor);

/// Zero in place of an infinity or NaN. The host learns of a breakdown late, and this keeps the
/// step that met it from spoiling the solution.
PERCH_DECL any_expression finite_part(const any_expression& x);

/// Of a dense matrix and a vector, in either order.
PERCH_DECL any_expression prod(const any_expression& x, const any_expression& y);

PERCH_DECL any_expression inner_prod(const any_expression& x, const any_expression& y);

/// The Euclidean norm of all the elements, which is real.
PERCH_DECL any_expression norm_2(const any_expression& x);

PERCH_DECL any_expression min(const any_expression& x);
PERCH_DECL any_expression index_min(const any_expression& x);

/// The same numbers on every run and device, with a part along any eigenvector.
PERCH_DECL any_expression noise(element_type type, std::size_t size, std::uint64_t seed);

template <class Target>
concept any_container = std::same_as<Target, any_vector> || std::same_as<Target, any_array> ||
                        std::same_as<Target, const any_array>;

template <any_container Target>
void operator+=(Target& x, const any_expression& y) {
  x = x + y;
}

template <any_container Target>
void operator-=(Target& x, const any_expression& y) {
  x = x - y;
}

/// Of unspecified value.
PERCH_DECL any_array new_vector(element_type type, std::size_t size, device_context& device);
PERCH_DECL any_scalar new_scalar(element_type type, device_context& device);

/// For the inner products of vectors like `x`.
inline any_scalar scalar_for(const any_vector& x) { return new_scalar(x.type(), x.device()); }

/// For the norms of vectors like `x`.
inline any_scalar norm_for(const any_vector& x) {
  return new_scalar(real_type(x.type()), x.device());
}

/// The value in new storage.
/// \param device Where, or null for the device of the leftmost container.
PERCH_DECL any_array evaluated(const any_expression& x, device_context* device = nullptr);

/// Whether its statement needs neither an algorithm on the host nor another process.
PERCH_DECL bool can_be_recorded(const any_expression& x);

// These wait for the device.

PERCH_DECL std::vector<number> read_all(const any_array& x);
PERCH_DECL void write_all(const std::vector<number>& values, const any_array& x);

/// A scalar that is real but for rounding.
inline double real_value(const any_scalar& x) { return read_all(x).front().real(); }
inline double real_value(const any_expression& x) { return real_value(evaluated(x)); }

}  // namespace perch::detail::iterative
