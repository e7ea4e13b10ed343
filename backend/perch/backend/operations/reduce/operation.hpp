/// \file
/// Reductions: of each row of a matrix to an element, or of each operand to one number.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/map/function.hpp>
#include <perch/backend/operations/operation.hpp>
#include <perch/backend/operations/reduce/reducers.hpp>

#include <cstddef>
#include <optional>

namespace perch::detail {

namespace functions {

inline constexpr function from_whole_number = cheap("CONVERT(T)(a)");
inline constexpr function complex_from_whole_number = cheap("(T)(a, 0)");

}  // namespace functions

class reduce_operation final : public kernel_operation {
 public:
  /// \param extreme The reduction whose result's index this one gives, if any.
  constexpr reduce_operation(const reducer& how, bool whole, const operation* extreme)
      : kernel_operation({.name = how.name, .divisible = !whole}),
        how_(&how),
        whole_(whole),
        extreme_(extreme) {}

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  PERCH_DECL void describe(const emission& wanted, job& host) const override;

  PERCH_DECL void launch(command_list& out, job& work) const override;

  [[nodiscard]] PERCH_DECL term_index emit_without_kernel(const emission& wanted) const override;

  [[nodiscard]] PERCH_DECL index_ranges needed(const linked_node& value, std::size_t n,
                                               const index_ranges& part) const override;

  /// An index counts row by row, so the pieces of a whole matrix that give one must be rows.
  [[nodiscard]] PERCH_DECL std::optional<summation> summation_of(
      const linked_node& value) const override;

  [[nodiscard]] PERCH_DECL kernel_room room(const job& work) const override;

 private:
  const reducer* how_;
  bool whole_;
  const operation* extreme_;
};

namespace operations {

template <const reducer& How, bool Whole>
constexpr const operation* extreme_of();

template <const reducer& How, bool Whole>
inline constexpr reduce_operation reduce{How, Whole, extreme_of<How, Whole>()};

template <const reducer& How, bool Whole>
constexpr const operation* extreme_of() {
  if constexpr (How.gives_index_of != nullptr) {
    return &reduce<*How.gives_index_of, Whole>;
  } else {
    return nullptr;
  }
}

}  // namespace operations
}  // namespace perch::detail
