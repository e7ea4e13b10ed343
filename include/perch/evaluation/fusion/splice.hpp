/// \file
/// Appends one formula to another, with the effect of running them one after the other. Here a slot
/// stands for a whole storage, so that equal slots mean the same memory.
#pragma once

#include <perch/backend/operations/formula.hpp>
#include <perch/evaluation/fusion/terms.hpp>
#include <perch/evaluation/overlap.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace perch::detail {

/// Why work cannot join a kernel, or null if it can.
using obstacle = const char*;

inline bool overlap(const array_ref& a, const array_ref& b) {
  return a.slot == b.slot &&
         (facts(a.type).bytes != facts(b.type).bytes || may_overlap(a.at, b.at));
}

/// Whether both are at the same address for every (i, j) of a formula.
inline bool in_step(const array_ref& a, const array_ref& b, const formula& over) {
  return a.slot == b.slot && a.type == b.type && a.backwards == b.backwards &&
         a.at.offset == b.at.offset && (over.rows == 1 || a.at.down == b.at.down) &&
         (over.cols == 1 || a.at.across == b.at.across);
}

class splice {
 public:
  /// What the later formula has a value for.
  enum class extent : bool { each_element, each_row };

  /// \param later Has the shape of `to` or, for `each_row`, one element or one for each row.
  /// \param fused What takes the place of its term for a kernel's own operation, if anything does.
  static obstacle append(formula& to, const formula& later, extent covers,
                         std::optional<term_index> fused = {}) {
    splice joint(to, later, covers);
    for (const term& each : later.terms) {
      joint.mapped_.push_back(each.kind == term_kind::fused && fused ? *fused : joint.add(each));
    }
    for (std::size_t n = 0; n < later.outputs.size(); ++n) {
      const term_index value = joint.mapped_[later.values[n]];
      if (covers == extent::each_element) {
        joint.store(value, later.outputs[n]);
      } else {
        joint.store({value, joint.for_each_row(later.outputs[n], later.cols, 1)});
      }
    }
    for (const row_output& output : later.row_outputs) {
      joint.store({joint.mapped_[output.value], output.to});
    }
    return joint.found_;
  }

 private:
  static constexpr obstacle reads_others = "it reads elements that other work-items write";
  static constexpr obstacle writes_others = "it writes elements that other work-items write";

  splice(formula& to, const formula& later, extent covers)
      : to_(to), later_(later), covers_(covers) {}

  /// Turns what runs along the later formula's one row to run down the rows.
  [[nodiscard]] array_ref for_each_row(array_ref elements, std::size_t rows,
                                       std::size_t cols) const {
    elements.at = {elements.at.offset, rows, cols, later_.cols == 1 ? 0 : elements.at.across, 0};
    return elements;
  }

  term_index add(term each) {
    for (term_index& operand : std::span(each.arguments).first(each.arity)) {
      operand = mapped_[operand];
    }
    if (each.walks() && covers_ == extent::each_row) {
      each.source = for_each_row(each.source, to_.rows, to_.cols);
    }
    if (!each.reads()) {
      return to_.add(each);
    }
    if (const std::optional<term_index> value = written_value(each)) {
      return handed_on(to_, *value, each.source.type);
    }
    const auto is_same = [&](const term& earlier) {
      return earlier.kind == term_kind::load && each.kind == term_kind::load &&
             in_step(earlier.source, each.source, to_);
    };
    const auto same = std::find_if(to_.terms.begin(), to_.terms.end(), is_same);
    return same != to_.terms.end() ? static_cast<term_index>(same - to_.terms.begin())
                                   : to_.add(each);
  }

  /// The value that the earlier formula stores where `read` reads.
  std::optional<term_index> written_value(const term& read) {
    std::optional<term_index> found;
    const auto look_at = [&](term_index value, const array_ref& output) {
      if (read.kind == term_kind::load && in_step(read.source, output, to_)) {
        found = value;
      } else if (overlap(read.source, output)) {
        found_ = reads_others;
      }
    };
    for (std::size_t n = 0; n < to_.outputs.size(); ++n) {
      look_at(to_.values[n], to_.outputs[n]);
    }
    for (const row_output& output : to_.row_outputs) {
      look_at(output.value, output.to);
    }
    return found;
  }

  void store(term_index value, const array_ref& output) {
    for (std::size_t n = 0; n < to_.outputs.size(); ++n) {
      if (in_step(output, to_.outputs[n], to_)) {
        to_.values[n] = value;
        return;
      }
    }
    refuse_overlap(output);
    to_.values.push_back(value);
    to_.outputs.push_back(output);
  }

  void store(const row_output& output) {
    for (row_output& earlier : to_.row_outputs) {
      if (in_step(output.to, earlier.to, to_) && output.to.at.rows == earlier.to.at.rows) {
        earlier.value = output.value;
        return;
      }
    }
    refuse_overlap(output.to);
    to_.row_outputs.push_back(output);
  }

  void refuse_overlap(const array_ref& output) {
    to_.for_each_output([&](const array_ref& earlier) {
      found_ = overlap(output, earlier) ? writes_others : found_;
    });
  }

  formula& to_;
  const formula& later_;
  extent covers_;
  std::vector<term_index> mapped_;  ///< What each of the later terms has become.
  obstacle found_ = nullptr;
};

}  // namespace perch::detail
