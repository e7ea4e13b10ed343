/// \file
/// The preconditioners that solve with incomplete factors. They are computed on the host, and
/// applied on the device.
#pragma once

#include <perch/solvers/tags.hpp>
#include <perch/solvers/untyped/operators.hpp>
#include <perch/sparse.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace perch {
namespace detail {
namespace iterative {

struct factoring {
  enum class kind : std::uint8_t { ilu0, ichol0, ilut };

  kind method;
  const char* name;
  std::size_t entries_per_row = 0;
  double drop_tolerance = 0;
  bool matches = false;
  double shift = 0;
  bool raises_shift = false;
  std::vector<std::size_t> block_ends = {};  ///< Entries between blocks are left out.
};

template <solver_element T>
class incomplete_factors {
 public:
  incomplete_factors(const any_sparse& a, factoring how);

  /// Solves with both factors, on `place`.
  [[nodiscard]] tensor solved(const any_expression& b, device place) const;

  /// The fraction by which the diagonal was raised.
  [[nodiscard]] double diagonal_shift() const { return diagonal_shift_; }

 private:
  /// As `matched_matrix` has them.
  struct matching {
    tensor old_rows;
    tensor row_factors;
    tensor new_columns;
    tensor column_factors;
  };

  std::shared_ptr<const level_schedule<T>> lower_;
  std::shared_ptr<const level_schedule<T>> upper_;
  std::optional<matching> matching_;
  std::size_t rows_;
  int shift_ = 0;
  double diagonal_shift_ = 0;
};

/// \param ranges Of rows, each from its first to before its second.
/// \throws shape_error unless they cover all `rows`, in order.
PERCH_DECL std::vector<std::size_t> ends_of_blocks(
    const std::vector<std::pair<std::size_t, std::size_t>>& ranges, std::size_t rows);

}  // namespace iterative

template <solver_element T>
class factored_preconditioner {
 public:
  using value_type = T;

  /// Solves with both factors, on the device of `x`.
  template <writable_operand X>
  void apply(X&& x) const {
    apply(x, x);
  }

  template <vector_operand X, writable_operand Y>
  void apply(const X& x, Y&& y) const {
    y = as_operand<T>(factors_.solved(iterative::untyped(as_argument<T>(x)), y.device()));
  }

  /// \cond
  using perch_shares_state = void;
  /// \endcond

 protected:
  template <sparse_operand Matrix>
  factored_preconditioner(const Matrix& a, const iterative::factoring& how)
      : factors_(iterative::square_matrix(a, how.name), how) {}

  iterative::incomplete_factors<T> factors_;
};

}  // namespace detail

inline namespace linalg {

class ilu0_tag {
 public:
  /// ViennaCL's argument has no effect, since levels are always scheduled.
  ilu0_tag(bool /*with_level_scheduling*/ = true) {}
  void use_level_scheduling(bool /*wanted*/) {}

  /// \cond
  friend detail::iterative::factoring factoring_of(const ilu0_tag& /*tag*/) {
    return {detail::iterative::factoring::kind::ilu0, "ILU(0)"};
  }
  /// \endcond
};

/// LU factors with the pattern of the matrix.
template <sparse_operand Matrix>
class ilu0_precond : public detail::factored_preconditioner<detail::value_of<Matrix>> {
 public:
  /// \throws numerical_error for a missing diagonal entry or a zero pivot, and names the row.
  explicit ilu0_precond(const Matrix& a, ilu0_tag tag = {})
      : ilu0_precond::factored_preconditioner(a, factoring_of(tag)) {}
};

struct ichol0_tag {
  double shift = 0;  ///< The factors are those of the matrix plus this fraction of its diagonal.
  bool raises_shift = true;  ///< Whether it is doubled, from 0.001 on, until the factors exist.

  /// \cond
  friend detail::iterative::factoring factoring_of(const ichol0_tag& tag) {
    if (!detail::is_finite(tag.shift) || tag.shift < 0) {
      detail::fail<error>({"the shift of IC(0) must be finite, and cannot be negative"});
    }
    return {.method = detail::iterative::factoring::kind::ichol0,
            .name = "IC(0)",
            .shift = tag.shift,
            .raises_shift = tag.raises_shift};
  }
  /// \endcond
};

/// Cholesky factors with the pattern of the matrix, of which it reads the lower triangle.
template <sparse_operand Matrix>
class ichol0_precond : public detail::factored_preconditioner<detail::value_of<Matrix>> {
 public:
  /// \throws numerical_error for a pivot that is not positive, if the shift may not be raised or
  /// the matrix is plainly not definite.
  explicit ichol0_precond(const Matrix& a, ichol0_tag tag = {})
      : ichol0_precond::factored_preconditioner(a, factoring_of(tag)) {}

  /// The shift that was used.
  [[nodiscard]] double shift() const { return this->factors_.diagonal_shift(); }
};

class ilut_tag {
 public:
  /// \param entries_per_row The most that a row of each factor keeps, beside the diagonal.
  /// \param drop_tolerance Entries below this times the norm of their row are dropped.
  ilut_tag(std::size_t entries_per_row = 20, double drop_tolerance = 1e-4,
           bool /*with_level_scheduling*/ = true)
      : entries_per_row_(entries_per_row),
        drop_tolerance_(detail::checked_tolerance(drop_tolerance)) {}

  [[nodiscard]] std::size_t get_entries_per_row() const noexcept { return entries_per_row_; }
  void set_entries_per_row(std::size_t count) noexcept { entries_per_row_ = count; }

  [[nodiscard]] double get_drop_tolerance() const noexcept { return drop_tolerance_; }
  void set_drop_tolerance(double tolerance) {
    drop_tolerance_ = detail::checked_tolerance(tolerance);
  }

  /// Whether a matrix with a zero or tiny diagonal entry is first reordered and scaled, so that
  /// its largest entries are on the diagonal. `entries_per_row` then limits the mean. At first
  /// true.
  [[nodiscard]] bool use_matching() const noexcept { return matches_; }
  void use_matching(bool wanted) noexcept { matches_ = wanted; }

  void use_level_scheduling(bool /*wanted*/) {}

  /// \cond
  friend detail::iterative::factoring factoring_of(const ilut_tag& tag) {
    return {detail::iterative::factoring::kind::ilut, "ILUT", tag.entries_per_row_,
            tag.drop_tolerance_, tag.matches_};
  }
  /// \endcond

 private:
  bool matches_ = true;
  std::size_t entries_per_row_;
  double drop_tolerance_;
};

/// LU factors that keep their largest entries, wherever those are.
template <sparse_operand Matrix>
class ilut_precond : public detail::factored_preconditioner<detail::value_of<Matrix>> {
 public:
  /// \throws numerical_error for a row of zeros, or one that overflows.
  explicit ilut_precond(const Matrix& a, const ilut_tag& tag = {})
      : ilut_precond::factored_preconditioner(a, factoring_of(tag)) {}
};

/// The incomplete factors of the blocks along the diagonal, which are solved side by side.
/// \tparam Tag `ilu0_tag`, `ilut_tag` or `ichol0_tag`.
template <sparse_operand Matrix, class Tag>
  requires requires(const Tag& tag) { factoring_of(tag); }
class block_ilu_precond : public detail::factored_preconditioner<detail::value_of<Matrix>> {
 public:
  /// For each block, its first row and the one after its last.
  using index_vector_type = std::vector<std::pair<std::size_t, std::size_t>>;

  /// Blocks of about one size.
  block_ilu_precond(const Matrix& a, const Tag& tag, std::size_t num_blocks = 8)
      : block_ilu_precond(a, tag, even_blocks(a.size1(), num_blocks)) {}

  /// \throws shape_error unless the blocks cover the rows, in order.
  block_ilu_precond(const Matrix& a, const Tag& tag, const index_vector_type& block_boundaries)
      : block_ilu_precond::factored_preconditioner(a, [&] {
          detail::iterative::factoring how = factoring_of(tag);
          how.block_ends = detail::iterative::ends_of_blocks(block_boundaries, a.size1());
          return how;
        }()) {}

 private:
  static index_vector_type even_blocks(std::size_t rows, std::size_t wanted) {
    index_vector_type blocks(std::min(rows, detail::at_least_one(wanted, "the number of blocks")));
    for (std::size_t n = 0; n < blocks.size(); ++n) {
      blocks[n] = {n * rows / blocks.size(), (n + 1) * rows / blocks.size()};
    }
    return blocks;
  }
};

}  // namespace linalg

template <class Matrix>
inline constexpr bool detail::iterative::is_built_in<ilu0_precond<Matrix>> = true;
template <class Matrix>
inline constexpr bool detail::iterative::is_built_in<ichol0_precond<Matrix>> = true;
template <class Matrix>
inline constexpr bool detail::iterative::is_built_in<ilut_precond<Matrix>> = true;
template <class Matrix, class Tag>
inline constexpr bool detail::iterative::is_built_in<block_ilu_precond<Matrix, Tag>> = true;

}  // namespace perch
