/// \file
/// The lazy operations: operators, element functions, products and `on`.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/device.hpp>
#include <perch/expression/element_functions.hpp>
#include <perch/expression/expression.hpp>
#include <perch/expression/operators.hpp>
#include <perch/expression/products.hpp>

#include <memory>

namespace perch {
inline namespace linalg {

/// `x`, evaluated on `place` whatever the device of the left side. Only the result then moves.
template <operand X>
[[nodiscard]] auto on(device place, const X& x) {
  const detail::owning_callee placed(
      std::make_shared<const detail::placed_operation>(context_of(place)));
  return detail::make_node<detail::value_of<X>, X::rank>(placed, x);
}

}  // namespace linalg
}  // namespace perch

#ifndef PERCH_SEPARATE_COMPILATION
#include <perch/src/engine.hpp>
#endif

#include <perch/backend/restore_macros.hpp>
