/// \file
/// The lazy operations: operators, element functions, products and `on`.
#pragma once

#include <perch/device.hpp>
#include <perch/expression/element_functions.hpp>
#include <perch/expression/expression.hpp>
#include <perch/expression/operators.hpp>
#include <perch/expression/products.hpp>

namespace perch {
inline namespace linalg {

/// `x`, evaluated on `place` whatever the device of the left side. Only the result then moves.
template <operand X>
[[nodiscard]] auto on(device place, const X& x) {
  return detail::make_node<detail::value_of<X>, X::rank>(
      {.kind = detail::node_kind::elsewhere, .device = &context_of(place)}, x);
}

}  // namespace linalg
}  // namespace perch
