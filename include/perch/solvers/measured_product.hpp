/// \file
/// How large an operator is, which a solver measures before it chooses its units.
#pragma once

#include <perch/fuse.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/scaled_operator.hpp>

namespace perch::detail::iterative {

/// The norm of `prod(a, x)`, for an `x` of a safe size.
inline wide_norm norm_of_product(const any_operator& a, const any_vector& x) {
  any_vector product = x.like();
  const any_scalar norm = norm_for(x);
  return measure(x.type(), [&](int shift) {
    scaled_operator scaled(a, shift);
    fuse([&] {
      product = prod(scaled, x);
      norm = norm_2(product);
    });
    return real_value(norm);
  });
}

/// `a` at a size that is safe for the iterations for eigenvalues.
/// \param probe Of the size of `a`. It gets noise.
inline scaled_operator at_safe_size(const any_operator& a, any_vector& probe) {
  probe = noise(probe.type(), probe.size(), 1);
  return {a, shift_to_one(norm_of_product(a, probe).exponent(), probe.type())};
}

}  // namespace perch::detail::iterative
