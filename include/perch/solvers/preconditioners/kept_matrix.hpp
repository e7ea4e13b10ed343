/// \file
/// The sparse matrices that preconditioners keep, and the calls of kernels that make them.
#pragma once

#include <perch/backend/operations/sparse/preconditioning.hpp>
#include <perch/solvers/untyped/arithmetic.hpp>
#include <perch/solvers/untyped/values.hpp>
#include <perch/sparse.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace perch::detail::iterative {

/// A sparse matrix that remembers how to multiply with its element type.
class kept_matrix {
 public:
  shared_pattern pattern;  ///< Null for none.
  tensor values = no_indices();

  kept_matrix() = default;

  template <solver_element T>
  explicit kept_matrix(const stored_rows<T>& rows)
      : pattern(rows.pattern),
        values(tensor_of(rows.values)),
        times_([](const kept_matrix& a, const tensor& x) {
          return untyped(perch::prod(a.as<T>(), as_operand<T>(x)));
        }) {}

  /// The value of a sparse expression.
  template <sparse_operand X>
  kept_matrix(const X& source, device place) : kept_matrix(snapshot(source, place)) {}

  template <solver_element T>
  [[nodiscard]] sparse_expression<decltype(as_operand<T>(values))> as() const {
    return {pattern, as_operand<T>(values)};
  }

  [[nodiscard]] std::size_t rows() const { return pattern->rows; }
  [[nodiscard]] std::size_t nnz() const { return pattern->nnz; }
  [[nodiscard]] element_type type() const { return values.type.element; }
  [[nodiscard]] device home() const { return device(values.device()); }

  [[nodiscard]] factor_arrays arrays() const {
    return {pattern->rows, pattern->cols, pattern->starts, pattern->columns, values, true};
  }

  /// A family's kernels, for this device and element type.
  [[nodiscard]] sparse_kernels kernels(const kernel_family& family) const {
    return {home(), family, type()};
  }

  [[nodiscard]] tensor new_numbers(std::size_t count) const {
    return new_vector(type(), count, values.device()).elements();
  }

  friend any_expression prod(const kept_matrix& a, const any_array& x) {
    return a.times_(a, x.elements());
  }

 private:
  any_expression (*times_)(const kept_matrix&, const tensor&) = nullptr;
};

/// The adjoint, without the map back to `a` that a lazy one keeps in the pattern.
template <solver_element T>
kept_matrix adjoint_of(kept_matrix a) {
  a.pattern = bare_pattern(*a.pattern);
  kept_matrix made(adjoint(a.as<T>()), a.home());
  made.pattern = bare_pattern(*made.pattern);
  return made;
}

/// Where a kernel tells of the first row that it finds fault with.
class first_row {
 public:
  explicit first_row(device place) : held_(uploaded(std::vector{none}, place)) {}

  [[nodiscard]] output for_kernel() const { return {held_}; }

  /// It waits.
  [[nodiscard]] std::optional<std::size_t> found() const {
    const auto row = read_element<std::uint32_t>(held_);
    return row == none ? std::nullopt : std::optional<std::size_t>(row);
  }

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  tensor held_;
};

/// The indices 0, `step`, and so on.
inline tensor multiples_of(std::size_t step, std::size_t count, device place) {
  check_fits<std::uint32_t>(step * count, "entries");
  return tensor_of(vector<std::uint32_t>(
      iota<std::uint32_t>(count, 0, static_cast<std::uint32_t>(step)), place));
}

/// The inverses of the diagonal blocks. An unknown that has no pivot gets a row of zeros.
/// \param magnitudes For each row, the size of the terms whose rounding is no pivot, or none.
template <solver_element T>
kept_matrix inverse_blocks(const kept_matrix& a, std::size_t block, const tensor& magnitudes,
                           const first_row& singular) {
  const auto made = std::make_shared<sparse_pattern>();
  made->set_starts(multiples_of(block, a.rows() + 1, a.home()), a.rows());
  const tensor inverses = a.new_numbers(made->nnz);
  a.kernels(families::sparse_nodes)
      .for_each("invert_blocks", a.rows() / block, block, a.pattern->starts, a.pattern->columns,
                a.values, magnitudes, output{a.new_numbers(made->nnz)}, output{made->columns},
                output{inverses}, singular.for_kernel());
  return kept_matrix(stored_rows<T>{made, as_vector<T>(inverses)});
}

inline void require_whole_nodes(std::size_t rows, std::size_t block) {
  if (rows % block != 0) {
    fail<shape_error>({rows, " rows cannot be divided into blocks of ", block});
  }
}

}  // namespace perch::detail::iterative
