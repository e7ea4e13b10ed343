/// \file
/// The element-wise part of a kernel, as plain data.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/device/argument.hpp>
#include <perch/backend/error.hpp>
#include <perch/backend/operations/element_type.hpp>
#include <perch/backend/operations/window.hpp>
#include <perch/backend/text.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

namespace perch::detail {

inline constexpr std::size_t most_arguments = 8;

/// A function of elements, in OpenCL C.
struct function_code {
  /// An expression in the arguments `a`, `b`, `c`, ... `T` is its type, and `A` is that of `a`.
  std::string_view code;
  std::uint64_t id = 0;           ///< The fingerprint of `code`, which also determines `library`.
  std::string_view library = {};  ///< Definitions that `code` needs.
  bool costly = false;            ///< Dearer than a load, so not to be repeated along a broadcast.
  bool scalar_only = false;       ///< Cannot take OpenCL's vector types.
};

/// Elements in one of the buffers of a plan.
struct array_ref {
  std::size_t slot = 0;
  window at;
  element_type type = element_type::f32;
  bool backwards = false;  ///< The formula's first element is the last of `at`.

  /// The window by which kernels find element (i, j). Its strides may be negative, by wrapping.
  [[nodiscard]] constexpr window walked() const {
    return backwards ? window{at.last(), at.rows, at.cols, 0 - at.down, 0 - at.across} : at;
  }
};

enum class term_kind : std::uint8_t {
  load,
  gather,    ///< The element whose row is the first argument, and whose column is any second.
  position,  ///< Where a load would read, as a number.
  constant,
  apply,
  fused,  ///< What the job's `kernel_operation` gave for this element, or a by-product of that.
  total,  ///< The argument, combined along the whole row.
};

/// How the terms of a total combine. The order is that of `kernels/map/totals.cl`.
enum class combination : std::uint8_t { sum, least, greatest };

using term_index = std::uint16_t;

struct term {
  term_kind kind = term_kind::load;
  array_ref source;  ///< Its type is the term's. The rest serves the first three kinds.
  constant value = {};
  const function_code* applied = nullptr;
  std::uint8_t arity = 0;
  std::array<term_index, most_arguments> arguments = {};
  combination combined_by = combination::sum;  ///< Of a total.
  std::uint32_t origin = argument::none;       ///< The node that gave a constant.
  bool is_copied = false;  ///< The kernel loads it from a copy in which each row is contiguous.

  [[nodiscard]] bool reads() const { return kind == term_kind::load || kind == term_kind::gather; }

  /// Whether this loads a matrix whose neighbours in memory lie down the formula's columns.
  [[nodiscard]] bool crosses() const { return loads_matrix() && source.at.runs_down(); }
  [[nodiscard]] PERCH_DECL bool loads_matrix() const;

  [[nodiscard]] PERCH_DECL bool walks() const;
};

/// \param value Has the bytes of the working form of `type`.
template <std::integral Number>
term constant_term(element_type type, Number value) {
  term made{term_kind::constant, {0, {}, type}};
  std::memcpy(made.value.bytes.data(), &value, sizeof value);
  return made;
}

/// A value that is stored once for each row, after the row's totals are known.
struct row_output {
  term_index value;
  array_ref to;
};

/// Values for each (i, j) of a rectangle. A term's arguments come before it.
struct formula {
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::vector<term> terms;
  std::vector<term_index> values;  ///< The results.
  std::vector<array_ref> outputs;  ///< Where each is stored. A reduction's body has none.
  std::size_t sums = 0;  ///< So many of the last values are the arguments of the totals, in turn.
  std::vector<row_output> row_outputs;
  bool by_rows = false;  ///< A group takes whole rows, and so elements may use their totals.
  /// Names the element or row for a scatter to write, or the element for a reduction to report.
  std::optional<term_index> index;

  PERCH_DECL term_index add(const term& added);

  /// That of the totals, or else of the first output or value.
  [[nodiscard]] PERCH_DECL element_type type() const;

  /// Marks the terms that the marked ones need.
  /// \param through_totals Whether a total needs its argument.
  PERCH_DECL void mark_needed(std::vector<bool>& marked, bool through_totals) const;

  /// For each term, how many passes along the row must end before it is known.
  [[nodiscard]] PERCH_DECL std::vector<std::size_t> passes_before() const;

  [[nodiscard]] PERCH_DECL bool is_costly() const;

  template <class Visitor>
  void for_each_output(const Visitor& visit) const {
    for (const array_ref& output : outputs) {
      visit(output);
    }
    for (const row_output& output : row_outputs) {
      visit(output.to);
    }
  }

  /// Calls `visit` with each window that moves with (i, j).
  template <class Visitor>
  void for_each_window(const Visitor& visit) {
    for (term& each : terms) {
      if (each.walks()) {
        visit(each.source.at);
      }
    }
    if (!index) {
      for (array_ref& output : outputs) {
        visit(output.at);
      }
    }
  }

  PERCH_DECL void transpose();

  /// Joins the rows into one if every window allows it.
  PERCH_DECL void flatten();

  /// Counts the loads of whole matrices that run down the columns, or across the rows.
  [[nodiscard]] PERCH_DECL int loads_running(bool down) const;
};

}  // namespace perch::detail
