/// \file
/// Expressions whose value an algorithm computes, on the device of the left side.
#pragma once

#include <perch/device.hpp>
#include <perch/evaluation/statement.hpp>
#include <perch/expression/expression.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>

namespace perch::detail {

/// An operand as an expression, which shares its storage and so can be kept by value.
template <perch::operand X>
auto shared_operand(const X& x) {
  return as_expression<value_of<X>, X::rank>(tree_of(x));
}

/// The device of an operand's leftmost container.
template <perch::operand X>
device home_of(const X& x) {
  return device(lowered(x).leftmost_device());
}

/// A lazy value of the given shape.
/// \param home Gives the device on which a left side that has none yet is to be.
/// \param run Takes the statement's device, and gives a container or view that holds the value.
template <element T, int Rank, std::invocable Home, std::invocable<device> Run>
auto make_procedure(std::size_t rows, std::size_t cols, Home home, Run run) {
  class steps final : public procedure {
   public:
    steps(Home where, Run how) : home_(std::move(where)), run_(std::move(how)) {}

    [[nodiscard]] device_context& home() const override { return context_of(home_()); }
    [[nodiscard]] tensor run(device_context& place) const override {
      return tensor_of(run_(device(place)));
    }

   private:
    Home home_;
    Run run_;
  };
  return as_expression<T, Rank>(
      leaf_tree(procedure_call{std::make_shared<const steps>(std::move(home), std::move(run)),
                               {type_of<T>, Rank},
                               {0, rows, cols}}));
}

}  // namespace perch::detail
