/// \file
/// How rows are shared among devices.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/backend/sizes.hpp>
#include <perch/device.hpp>
#include <perch/evaluation/divided/division.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <utility>
#include <vector>

namespace perch {

/// Devices of any platforms, each with a weight. A container gives each device a block of adjacent
/// rows in proportion to its weight, in the order of the list. A device may be listed repeatedly.
class partition {
 public:
  /// Equal shares.
  partition(std::initializer_list<device> members) : partition(std::vector<device>(members)) {}
  partition(const std::vector<device>& members)
      : partition(members, std::vector<double>(members.size(), 1)) {}

  /// A weight of zero gives an empty share.
  /// \throws shape_error unless there is a finite weight for each device, none is negative, and one
  ///   is positive.
  partition(std::vector<device> members, std::vector<double> weights)
      : devices_(std::move(members)), weights_(std::move(weights)) {
    if (devices_.empty() || weights_.size() != devices_.size()) {
      detail::fail<shape_error>({"a partition needs devices and a weight for each, but got ",
                                 devices_.size(), " devices and ", weights_.size(), " weights"});
    }
    bool any_invalid = false;
    for (const double weight : weights_) {
      total_ += weight;
      any_invalid = any_invalid || !detail::is_finite(weight) || weight < 0;
    }
    if (any_invalid || total_ == 0) {
      detail::fail<shape_error>(
          {"a partition's weights must be finite and not negative, and one must be positive"});
    }
  }

  [[nodiscard]] const std::vector<device>& devices() const noexcept { return devices_; }
  [[nodiscard]] const std::vector<double>& weights() const noexcept { return weights_; }

  /// \cond
  /// A share that is larger than its device's largest buffer becomes several.
  friend detail::division divide(const partition& self, std::size_t rows, std::size_t row_bytes) {
    detail::division made;
    long double sum = 0;
    for (std::size_t index = 0; index < self.devices_.size(); ++index) {
      sum += self.weights_[index];
      detail::device_context& place = context_of(self.devices_[index]);
      const auto end = std::min(
          rows,
          static_cast<std::size_t>(std::round(sum / self.total_ * static_cast<long double>(rows))));
      const std::size_t count = end - made.rows();
      if (count * row_bytes > capabilities_of(place).memory_bytes) {
        detail::fail<out_of_memory>({"a share of ", count * row_bytes, " bytes is larger than the ",
                                     capabilities_of(place).memory_bytes, " that ",
                                     capabilities_of(place).name, " has"});
      }
      const std::size_t most = std::max<std::size_t>(
          capabilities_of(place).buffer_bytes / std::max<std::size_t>(row_bytes, 1), 1);
      for (std::size_t left = std::max<std::size_t>(detail::divide_up(count, most), 1); left > 0;
           --left) {
        made.shares.push_back({made.rows(), detail::divide_up(end - made.rows(), left), &place});
      }
    }
    return made;
  }
  /// \endcond

 private:
  std::vector<device> devices_;
  std::vector<double> weights_;
  long double total_ = 0;
};

}  // namespace perch
