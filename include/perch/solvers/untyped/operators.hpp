/// \file
/// The run-time interfaces behind which a solver takes its operator and its preconditioner.
#pragma once

#include <perch/matrix.hpp>
#include <perch/solvers/concepts.hpp>
#include <perch/solvers/untyped/values.hpp>
#include <perch/sparse.hpp>
#include <perch/view.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace perch {

template <solver_element T>
class partitioned_compressed_matrix;

}  // namespace perch

namespace perch::detail::iterative {

/// Whether the type is an operator or preconditioner of Perch's own, within one process, so that
/// using it is nothing but statements. A class that derives from one may do anything.
template <class X>
inline constexpr bool is_built_in = false;

template <class T, class Layout>
inline constexpr bool is_built_in<matrix<T, Layout>> = true;
template <class T, class Layout>
inline constexpr bool is_built_in<view<T, 2, Layout>> = true;
template <class T, class Tree>
inline constexpr bool is_built_in<expression<T, 2, Tree>> = true;
template <class T>
inline constexpr bool is_built_in<compressed_matrix<T>> = true;
template <class T>
inline constexpr bool is_built_in<coordinate_matrix<T>> = true;
template <class T>
inline constexpr bool is_built_in<sliced_ell_matrix<T>> = true;
template <class T, std::size_t Size>
inline constexpr bool is_built_in<block_compressed_matrix<T, Size>> = true;
template <class T, sparse_format Format>
inline constexpr bool is_built_in<sparse_container<T, Format>> = true;
template <class Entries>
inline constexpr bool is_built_in<sparse_expression<Entries>> = true;
template <class T>
inline constexpr bool is_built_in<partitioned_compressed_matrix<T>> = true;

/// Whether a preconditioner does most of the solving, so that the steps are few and long.
template <class M>
inline constexpr bool is_heavy_preconditioner = false;

/// A sparse matrix or expression in compressed rows.
struct any_sparse {
  template <sparse_operand X>
  explicit any_sparse(const X& a) : any_sparse(by_rows(a), a.device()) {}

  template <class Entries>
  any_sparse(const sparse_expression<Entries>& rows, device place)
      : pattern(rows.pattern), entries(untyped(rows.entries)), home(place) {}

  shared_pattern pattern;
  any_expression entries;
  device home;
};

/// \param purpose Is named in the error for a matrix that is not square.
template <sparse_operand X>
any_sparse square_matrix(const X& a, const char* purpose) {
  require_square(a.size1(), a.size2(), purpose);
  return any_sparse(a);
}

/// Has `write(from, to)` fill `y` from `x`. A `y` without a shape gets that of `x`.
template <stored_operand X, writable_operand Y, std::invocable<const tensor&, const tensor&> Write>
void write_result(const X& x, Y& y, const Write& write) {
  if (y.size() != 0) {
    write(tensor_of(x), tensor_of(y));
  } else {
    const tensor result = new_array<value_of<X>>(x.size(), y.device());
    write(tensor_of(x), result);
    y = as_operand<value_of<X>>(result);
  }
}

class any_operator {
 public:
  bool is_own = false;             ///< As `is_built_in` tells.
  std::size_t entries = SIZE_MAX;  ///< That a product reads, if they are known.

  /// Returns the product with `x` if it has the form of an operand, and else writes it to `y`.
  virtual std::optional<any_expression> multiply(const any_vector& x, any_vector& y) const = 0;

  /// The same for a residual. An operator that can do so loses no digits where terms cancel.
  virtual std::optional<any_expression> multiply_precisely(const any_vector& x,
                                                           any_vector& y) const {
    return multiply(x, y);
  }

 protected:
  any_operator() = default;
  ~any_operator() = default;
};

/// Refers to `a`.
template <class Operator, class Vector>
class operator_of final : public any_operator {
 public:
  explicit operator_of(const Operator& a) : a_(a) {
    if constexpr (is_built_in<Operator>) {
      is_own = true;
      if constexpr (sparse_operand<Operator>) {
        entries = a.nnz();
      } else if constexpr (matrix_operand<Operator>) {
        entries = a.size();
      }
    }
  }

  std::optional<any_expression> multiply(const any_vector& from, any_vector& to) const override {
    const auto& x = from.as<Vector>();
    if constexpr (requires { prod(a_, x); }) {
      return untyped(as_argument<value_of<Vector>>(prod(a_, x)));
    } else {
      write_product(x, to.as<Vector>());
      return std::nullopt;
    }
  }

  std::optional<any_expression> multiply_precisely(const any_vector& from,
                                                   any_vector& to) const override {
    if constexpr (is_built_in<Operator> && multiplies_by_rows<Operator, Vector> &&
                  stored_operand<Vector>) {
      return untyped(as_argument<value_of<Vector>>(precise_prod(a_, from.as<Vector>())));
    } else {
      return multiply(from, to);
    }
  }

 private:
  void write_product(const Vector& x, Vector& y) const {
    const std::size_t size = y.size();
    if constexpr (requires { a_.apply(x, y); }) {
      a_.apply(x, y);
    } else if constexpr (std::invocable<const Operator&, const Vector&, Vector&>) {
      a_(x, y);
    } else {
      const auto& product = a_(x);
      y = product;
    }
    if (y.size() != size) {
      fail<shape_error>(
          {"the operator turned a vector of size ", size, " into one of size ", y.size()});
    }
  }

  const Operator& a_;
};

/// A preconditioner that multiplies by two to the `shift`, and then by a factor for each element.
struct diagonal_factors {
  any_expression factors;
  int shift;
};

class any_preconditioner {
 public:
  bool is_identity = false;
  bool is_own = false;                       ///< As `is_built_in` tells.
  bool is_heavy = false;                     ///< As `is_heavy_preconditioner` tells.
  std::optional<diagonal_factors> diagonal;  ///< If it has that form, which can join other kernels.
  /// A vector of the kind that it takes, if that is not the solver's.
  const any_vector* takes = nullptr;

  virtual void apply(any_vector& x) const = 0;
  virtual void apply(const any_vector& x, any_vector& y) const = 0;

 protected:
  any_preconditioner() = default;
  ~any_preconditioner() = default;
};

/// Refers to `m`.
template <class M, class Vector>
class preconditioner_of final : public any_preconditioner {
  static_assert(preconditioner_for<M, Vector>,
                "perch: a preconditioner needs apply(x) const for the solver's type of vector");

 public:
  explicit preconditioner_of(const M& m) : m_(m) {
    is_identity = std::same_as<M, no_precond>;
    is_own = is_built_in<M>;
    is_heavy = is_heavy_preconditioner<M>;
    if constexpr (requires { diagonal_factors_of(m); }) {
      diagonal = diagonal_factors_of(m);
    }
  }

  void apply(any_vector& x) const override { m_.apply(x.as<Vector>()); }

  void apply(const any_vector& x, any_vector& y) const override {
    if constexpr (requires { m_.apply(x.as<Vector>(), y.as<Vector>()); }) {
      m_.apply(x.as<Vector>(), y.as<Vector>());
    } else {
      apply(y = x);
    }
  }

 private:
  const M& m_;
};

}  // namespace perch::detail::iterative
