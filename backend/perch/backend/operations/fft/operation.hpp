/// \file
/// The discrete Fourier transform of a vector, or of each row of a matrix.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/operation.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace perch::detail {

/// The spectrum of a real transform is stored by half, up to the frequency `length / 2`.
enum class fourier_kind : std::uint8_t { forward, inverse, real_forward, real_inverse };

/// The part of an inverse transform that a convolution keeps. If one transform has too few points
/// for that, overlapping blocks of the signal are filtered one by one.
struct fourier_crop {
  std::size_t count = 0;
  std::size_t discard = 0;  ///< The first points of each transform, which have wrapped round.
  std::size_t lead = 0;     ///< The zeros that the first block has before the signal.
};

struct fourier_form {
  fourier_kind kind = fourier_kind::forward;
  std::optional<std::size_t> length = {};  ///< The operand is cut or padded to it.
  std::optional<fourier_crop> crop = {};

  [[nodiscard]] constexpr bool is_inverse() const {
    return kind == fourier_kind::inverse || kind == fourier_kind::real_inverse;
  }
  [[nodiscard]] constexpr bool is_real() const {
    return kind == fourier_kind::real_forward || kind == fourier_kind::real_inverse;
  }
};

/// A `rewrite_rule`, which turns `ifft(element_prod(fft(x), h))` into one node.
PERCH_DECL node_index join_filters(planning& graph, node_index root);

/// An inverse may have a second operand, a filter. Then it gives the inverse transform of the
/// product of that filter and the transform of its first operand.
class fourier_operation final : public kernel_operation {
 public:
  /// Positions within a row, padded for Bluestein's method, must fit 32 bits.
  static constexpr std::size_t longest = std::size_t{1} << 30;

  constexpr explicit fourier_operation(const fourier_form& described)
      : kernel_operation({.name = name_of(described), .rewrite = join_filters}), form(described) {}

  fourier_form form;

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  PERCH_DECL void describe(const emission& wanted, job& host) const override;

  PERCH_DECL void launch(command_list& out, job& work) const override;

  [[nodiscard]] PERCH_DECL std::optional<std::uint64_t> identity() const override;

  /// A row is read whole before any of it is stored.
  [[nodiscard]] bool reads_in_step() const override { return !form.crop; }

  /// The points of each transform, given the length of the rows of its last operand.
  [[nodiscard]] PERCH_DECL std::size_t length_for(std::size_t elements) const;

 private:
  static constexpr const char* name_of(const fourier_form& named) {
    if (named.is_real()) {
      return named.is_inverse() ? "irfft" : "rfft";
    }
    return named.is_inverse() ? "ifft" : "fft";
  }
};

namespace operations {

template <fourier_kind Kind>
inline constexpr fourier_operation fourier{{Kind}};

}  // namespace operations
}  // namespace perch::detail
