/// \file
/// The sum, or the greatest element, of each segment of a vector, in a fixed order.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/operation.hpp>

#include <cstddef>

namespace perch::detail {

/// Its operands are the terms, their order, and where each segment starts in that order. An empty
/// order is that of the terms themselves. A segment without terms gives zero.
class segment_operation final : public kernel_operation {
 public:
  static constexpr std::size_t radix_bits = 5;

  /// From this length on, a segment is taken in parts, which several work-items prepare.
  static constexpr std::size_t long_segment = std::size_t{2} << radix_bits;

  /// \param greatest For terms that are not negative, in place of their sum.
  constexpr segment_operation(bool greatest, bool has_long_segments)
      : kernel_operation({.name = "a sum of segments"}),
        greatest_(greatest),
        has_long_segments_(has_long_segments) {}

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;
  PERCH_DECL void describe(const emission& wanted, job& host) const override;
  PERCH_DECL void launch(command_list& out, job& work) const override;

 private:
  bool greatest_;
  bool has_long_segments_;
};

namespace operations {

template <bool Greatest, bool HasLongSegments>
inline constexpr segment_operation segments{Greatest, HasLongSegments};

template <bool Greatest = false>
constexpr const operation& segments_up_to(std::size_t longest) {
  return longest < segment_operation::long_segment ? segments<Greatest, false>
                                                   : segments<Greatest, true>;
}

}  // namespace operations
}  // namespace perch::detail
