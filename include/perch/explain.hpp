/// \file
/// What a statement would do, without doing it.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/container/elements.hpp>
#include <perch/device.hpp>
#include <perch/evaluation/explanation.hpp>

namespace perch {

namespace detail {

template <class Target, class X>
explanation rehearse(const Target& target, const X& source, bool build) {
  bool keeps_shape = true;
  if constexpr (requires { ownership_of(target); }) {
    keeps_shape = ownership_of(target).has_shape && !requires { ownership_of(source); };
  }
  return explain_statement(right_side<value_of<Target>, Target::rank>(source), tensor_of(target),
                           keeps_shape, build);
}

}  // namespace detail

/// What `target = source` would run. Nothing is built, moved or launched. A `solve` or a
/// partitioned operand shows only as the temporary that holds its value.
template <stored_operand Target, operand X>
[[nodiscard]] explanation explain(const Target& target, const X& source) {
  return detail::rehearse(target, source, false);
}

/// Builds the programs of `target = source` ahead of time, and runs nothing.
template <stored_operand Target, operand X>
void warm_up(const Target& target, const X& source) {
  detail::rehearse(target, source, true);
}

}  // namespace perch

#include <perch/backend/restore_macros.hpp>
