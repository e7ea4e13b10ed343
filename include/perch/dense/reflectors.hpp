/// \file
/// Products of Householder reflectors, applied a block at a time.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/substitute.hpp>

#include <algorithm>
#include <cstddef>

namespace perch::detail::dense {

/// The reflectors of a block with vectors V multiply to `I - V inverse(adjoint(G)) adjoint(V)`,
/// where G is the lower triangle of `adjoint(V) V` with half its diagonal. So G needs no kernel of
/// its own.
inline constexpr triangle_form gram_form{false, diagonal_kind::halved};

/// The unitary matrix Q that is the product of some reflectors, first to last.
struct reflectors {
  /// Takes the vectors from the columns of `a`, as many as its shorter side. Leaves `grams` to be
  /// filled.
  explicit reflectors(const tensor& a)
      : vectors(block_of(a, all, {0, a.at.rows})),
        width(reflector_block_width(a.device(), vectors.at.cols)),
        grams(weights_for(a)) {}

  /// Column-major. Each is zero from the top of its block down to its head.
  tensor vectors;
  std::size_t width;  ///< Of a block.
  tensor grams;       ///< The blocks' G, side by side. It is as wide as `a`.

  [[nodiscard]] tensor block_at(std::size_t start) const {
    return block_of(vectors, {start}, {start, start + width});
  }

  [[nodiscard]] tensor gram_at(std::size_t start) const {
    const std::size_t count = block_at(start).at.cols;
    return block_of(grams, {0, count}, {start, start + count});
  }

  void compute_grams() const {
    for (std::size_t start = 0; start < vectors.at.cols; start += width) {
      assign_product(gram_at(start), adjoint_of(block_at(start)), block_at(start));
    }
  }

  /// Multiplies column-major `c` by one block, or by its adjoint.
  /// \param scratch With the rows of `grams`, and at least the columns of `c`.
  void apply_block(std::size_t start, bool adjoint, const tensor& c, const tensor& scratch) const {
    const tensor v = block_at(start);
    const tensor rows = block_of(c, {start});
    const tensor weights = block_of(scratch, {0, v.at.cols}, {0, c.at.cols});
    assign_product(weights, adjoint_of(v), rows);
    const auto solve_with_gram = adjoint ? substitute : substitute_adjoint;
    solve_with_gram(gram_at(start), gram_form, weights);
    subtract_product(rows, v, weights);
  }

  /// `c = adjoint(Q) c`, on the device of `c`.
  void apply_adjoint(const tensor& c) const {
    const tensor scratch = scratch_for(c);
    for (std::size_t start = 0; start < vectors.at.cols; start += width) {
      apply_block(start, true, c, scratch);
    }
  }

  /// `c = Q c`, on the device of `c`.
  /// \param triangular Whether `c` is zero below its diagonal, which saves a third of the work.
  void apply(const tensor& c, bool triangular = false) const {
    const tensor scratch = scratch_for(c);
    for (std::size_t end = round_up(vectors.at.cols, width); end > 0; end -= width) {
      const std::size_t start = end - width;
      const span columns{triangular ? start : 0};
      apply_block(start, false, block_of(c, all, columns), scratch);
    }
  }

 private:
  [[nodiscard]] tensor weights_for(const tensor& c) const {
    return workspace_like(c, std::min(width, vectors.at.cols), c.at.cols, true);
  }

  /// Also brings the vectors to the device of `c` whole, rather than block by block.
  [[nodiscard]] tensor scratch_for(const tensor& c) const {
    replicate(vectors, c.device());
    return weights_for(c);
  }
};

}  // namespace perch::detail::dense
