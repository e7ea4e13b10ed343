/// \file
/// Blocks of matrices, and the products and copies from which the dense algorithms are made. They
/// work on tensors, so one compiled algorithm serves every element type.
#pragma once

#include <perch/backend/sizes.hpp>
#include <perch/container/arrays.hpp>
#include <perch/evaluation/dense_launches.hpp>
#include <perch/evaluation/evaluate.hpp>
#include <perch/evaluation/statement.hpp>
#include <perch/evaluation/tensor.hpp>
#include <perch/expression/element_functions.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

namespace perch::detail::dense {

/// The indices from `first` up to `end`, or up to the edge of the matrix if that comes sooner.
struct span {
  std::size_t first = 0;
  std::size_t end = SIZE_MAX;
};

inline constexpr span all;

inline tensor block_of(tensor whole, span rows, span cols = all) {
  window& at = whole.at;
  const auto count = [](span lines, std::size_t edge) {
    return std::min(lines.end, edge) - std::min(lines.first, edge);
  };
  at = {at.offset + rows.first * at.down + cols.first * at.across, count(rows, at.rows),
        count(cols, at.cols), at.down, at.across};
  return whole;
}

inline tensor transposed(tensor whole) {
  whole.at = whole.at.transposed();
  return whole;
}

/// A matrix of unspecified elements. Its lines start on whole vectors, which the fastest product
/// kernels need, and are never a large power of two apart, which would crowd a few cache sets.
inline tensor workspace(device_context& device, element_type type, std::size_t rows,
                        std::size_t cols, bool column_major) {
  const std::size_t line = column_major ? rows : cols;
  const std::size_t gap = line % 256 == 0 && line != 0 ? 16 : 0;
  const std::size_t pitch = line == 1 ? 1 : round_up(line, 4) + gap;
  const std::size_t padded_rows = column_major ? pitch : rows;
  const std::size_t padded_cols = column_major ? cols : pitch;
  tensor made = allocate_tensor(device, {type, 2, column_major}, padded_rows, padded_cols);
  made.at.rows = rows;
  made.at.cols = cols;
  return made;
}

inline tensor workspace_like(const tensor& other, std::size_t rows, std::size_t cols,
                             bool column_major) {
  return workspace(other.device(), other.type.element, rows, cols, column_major);
}

struct copy_options {
  part taken = part::whole;
  const tensor* order = nullptr;       ///< For each row, the one from which it is copied.
  const tensor* row_scales = nullptr;  ///< A factor for each row.
  const tensor* col_scales = nullptr;
  /// After those factors, each element gets two to the sum of its row's and its column's exponent.
  std::span<const int> row_exponents = {};
  std::span<const int> col_exponents = {};
};

/// The two may be the same elements, unless those are reordered or mirrored.
inline void copy_part(const tensor& to, const tensor& from, const copy_options& how = {}) {
  if (to.at.empty()) {
    return;
  }
  const auto uploaded_list = [&](std::span<const int> list) -> std::optional<tensor> {
    if (list.empty()) {
      return std::nullopt;
    }
    tensor made = allocate_tensor(to.device(), {element_type::i32, 1}, list.size(), 1);
    copy_from_host(list.data(), made);
    return made;
  };
  const std::optional<tensor> rows = uploaded_list(how.row_exponents);
  const std::optional<tensor> cols = uploaded_list(how.col_exponents);
  copy_scaled(to, from, how.taken, how.order, {how.row_scales, rows ? &*rows : nullptr},
              {how.col_scales, cols ? &*cols : nullptr});
}

inline void set_identity(const tensor& to) { copy_part(to, tensor(to.type), {part::identity}); }
inline void set_zero(const tensor& to) { copy_part(to, tensor(to.type), {part::nothing}); }

/// A factor of a product.
struct factor {
  factor(tensor plain, bool conjugate = false)
      : elements(std::move(plain)), conjugated(conjugate) {}

  tensor elements;
  bool conjugated;

  node_index add_to(statement& work, std::uint8_t rank) const {
    node load = load_node(elements);
    load.rank = rank;
    const node_index plain = work.add(load);
    const bool changes = conjugated && is_complex(load.type);
    return changes ? work.add({&functions::conjugate.complex, load.type, rank}, {plain}) : plain;
  }
};

inline factor adjoint_of(const tensor& elements) { return {transposed(elements), true}; }

/// `c = a b`, or `c -= a b`. Outside the triangle that is `wanted`, `c` is left unspecified.
inline void run_product(tensor c, const factor& a, const factor& b, bool subtracts,
                        triangle wanted) {
  if (c.at.empty() || (subtracts && a.elements.at.empty())) {
    return;
  }
  if (is_small_product(c.at, a.elements.at.cols)) {
    multiply_small(c, subtracts, a.elements, a.conjugated, b.elements, b.conjugated);
    return;
  }
  const element_type type = c.type.element;
  c.type.rank = c.at.cols == 1 ? 1 : 2;
  statement work;
  const node_index left = a.add_to(work, 2);
  const node_index right = b.add_to(work, c.type.rank);
  node_index root = work.add({&lean_product, type, c.type.rank}, {left, right});
  if (subtracts) {
    root = work.add({&functions::subtract.of(type), type, c.type.rank}, {work.add(c), root});
  }
  work.assignments.push_back({&c, root, {}, wanted});
  work.validate();
  launch_assignment(work);
}

inline void assign_product(const tensor& c, const factor& a, const factor& b) {
  run_product(c, a, b, false, triangle::both);
}

inline void subtract_product(const tensor& c, const factor& a, const factor& b,
                             triangle wanted = triangle::both) {
  run_product(c, a, b, true, wanted);
}

/// A vector of zeros with the device and type of `other`.
inline tensor zeros_like(const tensor& other, std::size_t size) {
  tensor made = allocate_tensor(other.device(), other.type, size, 1);
  set_zero(made);
  return made;
}

}  // namespace perch::detail::dense
