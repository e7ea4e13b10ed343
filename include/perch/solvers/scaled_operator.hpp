/// \file
/// An operator or a preconditioner times a power of two. Without a shift each is the thing itself,
/// at no cost.
///
/// The user's code runs outside every `fuse`, because it may hand its vectors to other threads.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/solvers/untyped/operators.hpp>
#include <perch/solvers/untyped/values.hpp>

#include <optional>

namespace perch::detail::iterative {

class scaled_operator {
 public:
  scaled_operator(const any_operator& a, int shift) : a_(a), shift_(shift) {}

  [[nodiscard]] const any_operator& unscaled() const { return a_; }
  [[nodiscard]] int shift() const { return shift_; }

  void multiply(const any_vector& x, any_vector& y) { multiply_by(&any_operator::multiply, x, y); }

  void multiply_precisely(const any_vector& x, any_vector& y) {
    multiply_by(&any_operator::multiply_precisely, x, y);
  }

  /// Whether its products with vectors like `x` are nothing but launches.
  [[nodiscard]] PERCH_DECL bool can_record(any_vector& x) const;

 private:
  using method = decltype(&any_operator::multiply);

  PERCH_DECL void multiply_by(method how, const any_vector& x, any_vector& y);

  const any_operator& a_;
  int shift_;
  std::optional<any_vector> input_;
};

/// What `y = prod(a, x)` assigns.
struct operator_product {
  scaled_operator& a;
  const any_vector& x;

  void write_to(any_vector& y) const { a.multiply(x, y); }
};

inline operator_product prod(scaled_operator& a, const any_vector& x) { return {a, x}; }

class scaled_preconditioner {
 public:
  scaled_preconditioner(const any_preconditioner& m, int shift) : m_(m), shift_(shift) {}

  [[nodiscard]] bool is_identity() const { return m_.is_identity; }
  [[nodiscard]] bool is_heavy() const { return m_.is_heavy; }

  /// Whether it works element by element, so that its result need not be stored.
  [[nodiscard]] bool is_lazy() const { return m_.is_identity || m_.diagonal; }

  /// Whether its use is nothing but launches.
  [[nodiscard]] PERCH_DECL bool can_record() const;

  PERCH_DECL void apply(const any_vector& x, any_vector& y);

  /// The result for `x`, which holds until the next call or a write to `x`. It is lazy if it can
  /// be.
  [[nodiscard]] PERCH_DECL any_expression operator()(const any_vector& x);

  /// The same in a vector, for an operator to multiply.
  [[nodiscard]] PERCH_DECL const any_vector& stored(const any_vector& x);

  /// Makes that vector now. A recording would clear one that is made inside it.
  PERCH_DECL void reserve_like(const any_vector& x);

 private:
  [[nodiscard]] PERCH_DECL any_expression lazily_applied(const any_expression& x) const;
  PERCH_DECL void apply_in_own_type(const any_vector& x, any_vector& y);

  const any_preconditioner& m_;
  int shift_;
  std::optional<any_vector> result_;
  std::optional<any_vector> converted_;
};

}  // namespace perch::detail::iterative
