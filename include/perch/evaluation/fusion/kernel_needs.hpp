/// \file
/// What kind of kernel a fused job needs, and whether there is one.
#pragma once

#include <perch/backend/operations/map/sums.hpp>
#include <perch/backend/operations/operation.hpp>
#include <perch/evaluation/fusion/splice.hpp>
#include <perch/evaluation/launch.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

namespace perch::detail {

inline kernel_room room_of(const job& work) {
  return work.fused != nullptr ? work.fused->room(work)
                               : kernel_room{.outputs = true, .totals = true};
}

/// Every load of a fused job sees memory as it was before the kernel, since later values are handed
/// on instead. So what remains to ask is whether a store can come too early for a load.
class kernel_needs {
 public:
  explicit kernel_needs(const job& work) : work_(work), result_(work.result) {
    const std::vector<std::size_t> passes = result_.passes_before();
    for (std::size_t index = 0; const term& each : result_.terms) {
      if (each.kind == term_kind::total) {
        ++totals_;
        mixes_types_ = mixes_types_ || (total_type_ && total_type_ != each.source.type);
        total_type_ = each.source.type;
        passes_ = std::max(passes_, passes[index]);
      }
      ++index;
    }
    for (const term_index value : result_.values) {
      passes_ = std::max(passes_, passes[value] + 1);
    }
    const auto is_one_number = [](const row_output& output) { return output.to.at.rows == 1; };
    const auto numbers =
        static_cast<std::size_t>(std::ranges::count_if(result_.row_outputs, is_one_number));
    by_rows_ =
        passes_ > 1 || (result_.rows > 1 && (totals_ > 0 || numbers < result_.row_outputs.size()));
    stores_numbers_ = numbers > 0;
    find_early_stores();
  }

  [[nodiscard]] bool goes_by_rows() const { return by_rows_; }

  /// Whether its row outputs must wait for all groups, although it has no total that does.
  [[nodiscard]] bool lacks_total() const { return waits_for_groups_ && totals_ == 0 && !by_rows_; }

  [[nodiscard]] obstacle obstacle_on(const capabilities& can) const {
    if (stores_early_) {
      return "it overwrites elements that other work-items read";
    }
    if (by_rows_ && !can_go_by_rows_on(can)) {
      return "it needs a reduction that the kernel before must finish first";
    }
    if (!by_rows_ && (totals_ > 0 || waits_for_groups_) && !can_take_totals()) {
      return "the kernel before cannot take its reduction";
    }
    if (mixes_types_) {
      return "its reduction has another element type";
    }
    return is_too_large(can) ? "the kernel before is full" : nullptr;
  }

 private:
  static constexpr std::size_t most_passes = 3;
  static constexpr std::size_t most_totals = 8;
  static constexpr std::size_t most_outputs = 24;

  void find_early_stores() {
    std::vector<bool> at_end(result_.terms.size());
    for (const row_output& output : result_.row_outputs) {
      at_end[output.value] = true;
    }
    result_.mark_needed(at_end, false);
    for (std::size_t index = 0; const term& each : result_.terms) {
      const bool is_late = at_end[index++];
      stores_early_ = stores_early_ || (is_late && each.kind == term_kind::fused);
      if (each.reads()) {
        note_read(each.source, each.kind == term_kind::load, !is_late);
      }
    }
    for (const term& each : work_.body.terms) {
      if (each.reads()) {
        note_read(each.source, false, false);
      }
    }
    for (const array_ref& array : work_.arrays) {
      note_read(array, false, false);
    }
  }

  /// \param keeps_step Whether it is read only for the result's element at the same (i, j),
  /// \param comes_first and before that is stored.
  void note_read(const array_ref& read, bool keeps_step, bool comes_first) {
    for (const array_ref& output : result_.outputs) {
      const bool is_safe = keeps_step && comes_first && in_step(read, output, result_);
      stores_early_ = stores_early_ || (!is_safe && overlap(read, output));
    }
    for (const row_output& output : result_.row_outputs) {
      if (overlap(read, output.to)) {
        const bool is_own_row = by_rows_ && keeps_step && in_step(read, output.to, result_);
        stores_early_ = stores_early_ || (result_.rows > 1 && !is_own_row);
        waits_for_groups_ = true;
      }
    }
  }

  [[nodiscard]] bool can_go_by_rows_on(const capabilities& can) const {
    return work_.fused == nullptr && passes_ <= most_passes && result_.loads_running(true) == 0 &&
           (result_.rows == 1 || !stores_numbers_) && can_go_by_rows(result_, can);
  }

  [[nodiscard]] bool can_take_totals() const {
    return result_.rows == 1 && room_of(work_).totals &&
           (work_.fused == nullptr || !total_type_ ||
            total_type_ == working_type(work_.body.type()));
  }

  /// The limits keep compiles short. The end of a product's kernel is unrolled many times over.
  [[nodiscard]] bool is_too_large(const capabilities& can) const {
    const std::size_t outputs = result_.outputs.size() + result_.row_outputs.size();
    std::size_t bytes = 32 * (outputs + work_.arrays.size());
    std::size_t costly = 0;
    for (const formula* part : {&work_.body, &result_}) {
      for (const term& each : part->terms) {
        bytes += each.reads() || each.walks() ? 40U : 0U;
        bytes += each.kind == term_kind::constant ? facts(each.source.type).working_bytes : 0;
        costly += each.applied != nullptr && each.applied->costly ? 1U : 0U;
      }
    }
    const bool is_repeated = work_.fused != nullptr || by_rows_;
    return bytes > bytes_for_operands(can) || outputs > most_outputs || totals_ > most_totals ||
           costly > (is_repeated ? 4 : 24) || result_.terms.size() > (is_repeated ? 128 : 1024);
  }

  const job& work_;
  const formula& result_;
  std::size_t totals_ = 0;
  std::optional<element_type> total_type_;
  bool mixes_types_ = false;
  std::size_t passes_ = 1;
  bool by_rows_ = false;
  bool stores_numbers_ = false;
  bool stores_early_ = false;
  bool waits_for_groups_ = false;
};

}  // namespace perch::detail
