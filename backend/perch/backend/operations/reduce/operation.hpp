/// \file
/// Reductions: of each row of a matrix to an element, or of each operand to one number.
#pragma once

#include <perch/backend/operations/map/function.hpp>
#include <perch/backend/operations/operation.hpp>
#include <perch/backend/operations/reduce/launch.hpp>
#include <perch/backend/operations/reduce/reducers.hpp>

#include <cstddef>
#include <cstring>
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

  [[nodiscard]] window validate(const linked_node& value) const override {
    const node& self = value.self;
    require(self.arity == 1 || (self.arity > 1 && whole_ && how_->adds && how_->parts == 1),
            "one operand");
    const node& body = definite(value.operand(0));
    for (std::size_t n = 0; n < self.arity; ++n) {
      require(value.operand(n).type == body.type && value.operand(n).rank == body.rank,
              "operands of one element type and rank");
    }
    require(self.type == (extreme_ != nullptr ? element_type::u64 : body.type),
            "a result of its own element type");
    require(how_->takes_complex || !is_complex(body.type), "real or integer elements");
    require(whole_ ? body.rank > 0 && self.rank < 2 : body.rank == 2 && self.rank == 1,
            "an operand of higher rank than its result");
    common_shape(value);
    const bool nothing_to_reduce =
        whole_ ? body.at.empty() : body.at.cols == 0 && body.at.rows != 0;
    if (nothing_to_reduce && how_->needs_elements) {
      fail<shape_error>({"there is no least or greatest of no elements, in ", body.shape()});
    }
    return {0, whole_ ? self.arity : body.at.rows, 1};
  }

  void describe(const emission& wanted, job& host) const override {
    formula& body = host.body;
    const node& first = wanted.operand(0);
    const axes over = orient(body, {0, first.at.rows, first.at.cols}, first.rank);
    for (const node_index child : wanted.value.children()) {
      body.values.push_back(wanted.planner.emit(body, child, over, nullptr));
    }
    if (extreme_ != nullptr) {
      const window numbering{0, 0, 0, whole_ ? first.at.cols : 0, 1};
      body.index =
          body.add({term_kind::position, over.walk({0, numbering, element_type::u64}, body)});
    }
  }

  void launch(command_list& out, job& work) const override {
    launch_reduction(out, work, *how_, whole_);
  }

  [[nodiscard]] term_index emit_for_empty(const emission& wanted) const override {
    if (how_->of_nothing == 0) {
      return wanted.zero();
    }
    term number{term_kind::constant, {0, {}, element_type::i32}};
    std::memcpy(number.value.bytes.data(), &how_->of_nothing, sizeof how_->of_nothing);
    const element_type type = wanted.value.type;
    const function& cast =
        is_complex(type) ? functions::complex_from_whole_number : functions::from_whole_number;
    return wanted.to.add(
        {term_kind::apply, {0, {}, type}, {}, &cast.source, 1, {wanted.to.add(number)}});
  }

  [[nodiscard]] index_ranges needed(const linked_node& value, std::size_t /*n*/,
                                    const index_ranges& part) const override {
    return {part.rows, index_ranges::all_of(value.operand(0).at).cols};
  }

  /// An index counts row by row, so the pieces of a whole matrix that give one must be rows.
  [[nodiscard]] std::optional<summation> summation_of(const linked_node& /*value*/) const override {
    const along cut = whole_ ? along::rows : along::columns;
    return summation{.merged_by = how_,
                     .first_cut = cut,
                     .other_cut = cut,
                     .either_direction = whole_ && extreme_ == nullptr,
                     .extreme = extreme_};
  }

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
