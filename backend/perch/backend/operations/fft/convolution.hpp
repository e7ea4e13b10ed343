/// \file
/// Convolution of a vector, of each row of a matrix, or of a matrix in two dimensions.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/fft/operation.hpp>
#include <perch/backend/operations/operation.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace perch {

/// The part of a convolution that is kept, along each dimension, for a signal of `n` elements and
/// `m` taps.
enum class convolution_mode : std::uint8_t {
  full,   ///< All `n + m - 1` elements.
  same,   ///< The `n` in the middle.
  valid,  ///< The `|n - m| + 1` for which the shorter lies wholly within the longer.
};

enum class convolution_method : std::uint8_t {
  automatic,  ///< Whichever the sizes suggest is quicker.
  direct,     ///< By the sums, so that a NaN or a rounding error stays where it arises.
  fft,
};

namespace detail {

/// One dimension of a convolution.
struct convolution_axis {
  std::size_t signal = 1;
  std::size_t taps = 1;
  std::size_t first = 0;  ///< Of the elements of the full convolution that are kept.
  std::size_t count = 1;
};

/// A `rewrite_rule`, which replaces the convolutions that go by transforms.
PERCH_DECL node_index expand_convolutions(planning& graph, node_index root);

/// Its operands are the signal and the taps, whose shapes it is made for. Its own kernel is that of
/// the direct method.
class convolution_operation final : public kernel_operation {
 public:
  /// \throws shape_error if the signal has no elements to a row, or the taps have none.
  PERCH_DECL convolution_operation(const node& signal, const node& taps, convolution_mode mode,
                                   convolution_method method);

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  PERCH_DECL void describe(const emission& wanted, job& host) const override;

  PERCH_DECL void launch(command_list& out, job& work) const override;

  [[nodiscard]] PERCH_DECL std::optional<std::uint64_t> identity() const override;

  /// A node of the same value, which is made of transforms unless the method is direct.
  [[nodiscard]] PERCH_DECL node_index expanded(planning& graph, const node& value) const;

 private:
  convolution_axis down_;
  convolution_axis along_;
  bool swapped_ = false;  ///< The transforms take the taps for the signal, which is the shorter.

  /// Forward and inverse along the rows, and for two dimensions then along the columns.
  std::vector<fourier_operation> transforms_;
};

}  // namespace detail
}  // namespace perch
