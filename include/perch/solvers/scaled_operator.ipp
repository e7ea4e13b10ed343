/// \file
/// The bodies of `scaled_operator.hpp`.
#pragma once

#include <perch/evaluation/scope.hpp>
#include <perch/evaluation/unfused.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/scaled_operator.hpp>
#include <perch/solvers/untyped/arithmetic.hpp>

#include <optional>

namespace perch::detail::iterative {

/// The vector in `room`, which on the first call is made like `x`.
inline any_vector& made_once(std::optional<any_vector>& room, const any_vector& x) {
  return room ? *room : room.emplace(x.like());
}

/// Makes a call either inside the solver's scope, or after what that has gathered.
template <class Call>
auto call_fusing_if(bool stays_inside, const Call& call) {
  if (stays_inside) {
    return call();
  }
  const unfused outside;
  return call();
}

/// Even Perch's own stay out of the solver's `fuse`. They make so many statements that the device
/// would stand idle while those are gathered.
template <class Call>
void call_preconditioner(const Call& call) {
  call_fusing_if(is_recording(), call);
}

PERCH_DECL void scaled_operator::multiply_by(method how, const any_vector& x, any_vector& y) {
  const split_power power(shift_, x.type());
  const any_vector& input = power.before == 1 ? x : (made_once(input_, x) = power.before * x);
  const std::optional<any_expression> product =
      call_fusing_if(a_.is_own, [&] { return (a_.*how)(input, y); });
  if (shift_ != 0) {
    y = power.after * product.value_or(y);
  } else if (product) {
    y = *product;
  }
}

PERCH_DECL bool scaled_operator::can_record(any_vector& x) const {
  return a_.is_own && can_be_recorded(a_.multiply(x, x).value_or(x));
}

PERCH_DECL bool scaled_preconditioner::can_record() const {
  return m_.diagonal ? can_be_recorded(m_.diagonal->factors) : m_.is_identity || m_.is_own;
}

PERCH_DECL any_expression scaled_preconditioner::lazily_applied(const any_expression& x) const {
  if (!m_.diagonal) {
    return x;
  }
  const auto& [factors, own_shift] = *m_.diagonal;
  const double power = power_of_two(own_shift + shift_, factors.type());
  return element_cast(element_prod(power * element_cast(x, factors.type()), factors), x.type());
}

PERCH_DECL void scaled_preconditioner::apply(const any_vector& x, any_vector& y) {
  if (is_lazy()) {
    y = lazily_applied(x);
  } else if (m_.takes != nullptr && m_.takes->type() != x.type()) {
    apply_in_own_type(x, y);
  } else if (shift_ == 0) {
    call_preconditioner([&] { m_.apply(x, y); });
  } else {
    const split_power power(shift_, x.type());
    y = power.before * x;
    call_preconditioner([&] { m_.apply(y); });
    y = power.after * y;
  }
}

/// The scaling is done in double, since single precision may lack the range.
PERCH_DECL void scaled_preconditioner::apply_in_own_type(const any_vector& x, any_vector& y) {
  any_vector& own = made_once(converted_, *m_.takes);
  const element_type wide = needs_double(x.type()) ? x.type() : own.type();
  const split_power power(shift_, wide);
  own = element_cast(power.before * element_cast(x, wide), own.type());
  call_preconditioner([&] { m_.apply(own); });
  y = element_cast(power.after * element_cast(own, wide), y.type());
}

PERCH_DECL any_expression scaled_preconditioner::operator()(const any_vector& x) {
  return is_lazy() ? lazily_applied(x) : stored(x);
}

PERCH_DECL const any_vector& scaled_preconditioner::stored(const any_vector& x) {
  if (m_.is_identity) {
    return x;
  }
  any_vector& result = made_once(result_, x);
  apply(x, result);
  return result;
}

PERCH_DECL void scaled_preconditioner::reserve_like(const any_vector& x) {
  if (!m_.is_identity) {
    made_once(result_, x);
  }
}

}  // namespace perch::detail::iterative
