/// \file
/// A job that later ones may join. This is a pure function of shapes and strides.
///
/// Until it is finished, its `values` are only those that it stores, and its totals are only terms.
#pragma once

#include <perch/backend/operations/reduce/launch.hpp>
#include <perch/evaluation/fusion/kernel_needs.hpp>
#include <perch/evaluation/fusion/splice.hpp>
#include <perch/evaluation/plan.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail {

class kernel_draft {
 public:
  /// A reduction to one number becomes a total at once, which takes no more launches.
  explicit kernel_draft(job planned) : work_(std::move(planned)) {
    is_open_ = !work_.result.index && work_.wanted == triangle::both && room_of(work_).outputs;
    if (std::optional<kernel_draft> total =
            room_of(work_).reduces_rows ? std::nullopt : as_totals()) {
      work_ = std::move(total->work_);
    }
  }

  /// Whether it is only arithmetic on single numbers.
  [[nodiscard]] bool is_scalar() const { return is_plain() && result().rows * result().cols == 1; }

  /// Whether one work-item finishes its row, after all others have ended.
  [[nodiscard]] bool has_ending() const { return is_open_ && result().rows == 1 && has_totals(); }

  [[nodiscard]] std::vector<array_ref> reads() {
    std::vector<array_ref> all;
    for_each_input(work_, [&](const array_ref& input, bool /*in_step*/) { all.push_back(input); });
    return all;
  }

  [[nodiscard]] std::vector<array_ref> writes() const {
    std::vector<array_ref> all;
    result().for_each_output([&](const array_ref& output) { all.push_back(output); });
    return all;
  }

  /// Takes `later` in, in the first of their forms that fit together.
  obstacle try_join(const kernel_draft& later, const capabilities& can) {
    obstacle first_found = nullptr;
    for (const kernel_draft& own : forms()) {
      for (const kernel_draft& other : later.forms()) {
        kernel_draft both = own;
        obstacle found = both.join(other);
        found = found != nullptr ? found : kernel_needs(both.work_).obstacle_on(can);
        if (found == nullptr) {
          *this = std::move(both);
          return nullptr;
        }
        first_found = first_found == nullptr || first_found == other_shape ? found : first_found;
      }
    }
    return first_found;
  }

  /// Whether all that it reads of a number's storage, there, is that number.
  [[nodiscard]] bool can_redirect(const array_ref& number) {
    const auto is_awkward = [&](const array_ref& read) {
      return overlap(read, number) &&
             (read.type != number.type || read.at.last() != read.at.offset);
    };
    return std::ranges::none_of(reads(), is_awkward);
  }

  /// Reads a number from the start of another slot.
  void redirect(const array_ref& number, std::size_t slot) {
    for_each_input(work_, [&](array_ref& input, bool /*in_step*/) {
      if (overlap(input, number)) {
        input.slot = slot;
        input.at.offset = 0;
      }
    });
  }

  /// Leaves out the stores to slots that are `unread`, and the work that only they need.
  /// \return Whether anything is left to do.
  bool drop_stores(const std::vector<bool>& unread) {
    if (!is_open_) {
      return true;
    }
    formula& made = work_.result;
    for (std::size_t n = made.outputs.size(); n-- > 0;) {
      if (unread[made.outputs[n].slot]) {
        made.outputs.erase(made.outputs.begin() + static_cast<std::ptrdiff_t>(n));
        made.values.erase(made.values.begin() + static_cast<std::ptrdiff_t>(n));
      }
    }
    std::erase_if(made.row_outputs,
                  [&](const row_output& output) { return unread[output.to.slot]; });
    prune(made);
    if (!has_term(term_kind::fused)) {
      work_ = {.result = std::move(made), .body = {}, .arrays = {}};
    }
    return !result().outputs.empty() || !result().row_outputs.empty();
  }

  /// The job as launchers take it.
  [[nodiscard]] job finished() && {
    if (!is_open_) {
      return std::move(work_);
    }
    formula& made = work_.result;
    if (made.outputs.empty() && !has_totals()) {
      keep_only_row_outputs();
    }
    if (kernel_needs(work_).lacks_total()) {
      const element_type type = work_.fused != nullptr ? work_.body.type() : made.type();
      add_total(made, made.add({term_kind::constant, {0, {}, type}}), combination::sum);
    }
    made.by_rows = kernel_needs(work_).goes_by_rows();
    for (const term& each : made.terms) {
      if (each.kind == term_kind::total) {
        made.values.push_back(each.arguments[0]);
        ++made.sums;
      }
    }
    if (made.by_rows || made.sums != 0) {
      work_.launch_with_totals = made.by_rows ? launch_map_by_rows : launch_map_with_sums;
    }
    return std::move(work_);
  }

 private:
  using extent = splice::extent;

  static constexpr obstacle other_shape = "its shape differs";

  [[nodiscard]] const formula& result() const { return work_.result; }

  [[nodiscard]] bool has_term(term_kind kind) const {
    return std::ranges::any_of(result().terms,
                               [kind](const term& each) { return each.kind == kind; });
  }

  [[nodiscard]] bool has_totals() const { return has_term(term_kind::total); }

  [[nodiscard]] bool is_plain() const {
    return is_open_ && work_.fused == nullptr && result().row_outputs.empty() && !has_totals();
  }

  /// Itself, and what else does the same.
  [[nodiscard]] std::vector<kernel_draft> forms() const {
    std::vector<kernel_draft> all{*this};
    if (std::optional<kernel_draft> other = work_.fused != nullptr ? as_totals() : flattened()) {
      all.push_back(std::move(*other));
    }
    return all;
  }

  /// A reduction as element-wise work on its body, with totals.
  [[nodiscard]] std::optional<kernel_draft> as_totals() const {
    const kernel_room room = room_of(work_);
    if (!is_open_ || room.reduction == nullptr || has_totals() || !result().row_outputs.empty()) {
      return {};
    }
    kernel_draft made = *this;
    if (orient_reduction(made.work_, !room.reduces_rows) == kept::columns) {
      return {};
    }
    made.work_ = {.result = std::move(made.work_.body), .body = {}, .arrays = {}};
    formula& body = made.work_.result;
    const term_index total = add_reduction(body, body.values.front(), *room.reduction);
    body.values.clear();
    const bool fits = (room.reduces_rows || body.rows == 1) &&
                      splice::append(body, result(), extent::each_row, total) == nullptr;
    return fits ? std::optional(std::move(made)) : std::nullopt;
  }

  [[nodiscard]] std::optional<kernel_draft> flattened() const {
    if (!is_open_ || result().rows == 1 || kernel_needs(work_).goes_by_rows()) {
      return {};
    }
    kernel_draft made = *this;
    made.work_.result.flatten();
    return made.result().rows == 1 ? std::optional(std::move(made)) : std::nullopt;
  }

  obstacle join(const kernel_draft& later) {
    if (!is_open_ || !later.is_open_) {
      return is_open_ ? "its kernel takes no other work" : "the kernel before takes no other work";
    }
    if (is_scalar() && !later.is_scalar()) {
      return precede(later);
    }
    if (later.work_.fused != nullptr) {
      return "it needs a kernel of its own";
    }
    formula& own = work_.result;
    const formula& added = later.result();
    const bool has_same_shape = own.rows == added.rows && own.cols == added.cols;
    if (later.is_scalar()) {
      const bool as_elements = has_same_shape && !has_totals() && own.row_outputs.empty();
      return splice::append(own, added, as_elements ? extent::each_element : extent::each_row);
    }
    if (has_same_shape) {
      if (work_.fused != nullptr && !later.has_totals() && !feeds(added)) {
        return "it does not use the result of the kernel before";
      }
      return splice::append(own, added, extent::each_element);
    }
    if (has_totals() && later.is_plain() && added.rows == 1 && added.cols == own.rows) {
      return splice::append(own, added, extent::each_row);
    }
    return other_shape;
  }

  [[nodiscard]] bool feeds(const formula& later) const {
    return std::ranges::any_of(later.terms, [&](const term& each) {
      return each.reads() && std::ranges::any_of(result().outputs, [&](const array_ref& output) {
               return overlap(each.source, output);
             });
    });
  }

  /// Moves this arithmetic into the kernel of `later`, where each work-item does it for itself.
  obstacle precede(kernel_draft later) {
    const formula added = std::exchange(later.work_.result, {});
    for (const array_ref& read : later.reads()) {
      if (std::ranges::any_of(result().outputs,
                              [&](const array_ref& output) { return overlap(read, output); })) {
        return "the operands of its product or reduction must be in memory";
      }
    }
    const formula numbers = std::exchange(work_, std::move(later.work_)).result;
    work_.result.rows = added.rows;
    work_.result.cols = added.cols;
    const obstacle found = splice::append(work_.result, numbers, extent::each_row);
    return found != nullptr ? found : splice::append(work_.result, added, extent::each_element);
  }

  /// With nothing else left, they are the elements of a single column.
  void keep_only_row_outputs() {
    formula& made = work_.result;
    made.rows = made.row_outputs.front().to.at.rows;
    made.cols = 1;
    made.for_each_window([&](window& at) { at = {at.offset, made.rows, 1, at.down, 0}; });
    for (const row_output& output : std::exchange(made.row_outputs, {})) {
      made.values.push_back(output.value);
      made.outputs.push_back(output.to);
    }
  }

  job work_;
  bool is_open_ = true;
};

}  // namespace perch::detail
