/// \file
/// Brings the partial results of a sum across a division together, on the host of every member.
#pragma once

#include <perch/backend/operations/reduce/partial_rows.hpp>
#include <perch/evaluation/divided/division.hpp>
#include <perch/evaluation/host_copy.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace perch::detail {

class partial_results {
 public:
  /// \param own This process's, which are all still being computed.
  /// \param type One in which devices compute.
  partial_results(std::span<const tensor> own, const division& leader, element_type type,
                  std::size_t size) {
    std::vector<std::size_t> counts;
    std::size_t rows = 0;
    std::size_t before = 0;
    for (const share& each : leader.members ? leader.shares : std::vector<share>()) {
      before = each.device != nullptr ? rows : before;
      rows += counts.emplace_back(each.count != 0 ? 1 : 0);
    }
    rows = leader.members ? rows : own.size();
    const std::size_t row_bytes = size * facts(type).bytes;
    bytes_.resize(rows * row_bytes);
    all_ = {bytes_.data(), rows, size, type};
    for (const tensor& partial : own) {
      copy_to_host(partial, all_.data + before++ * row_bytes);
    }
    if (leader.members) {
      leader.members->complete(all_.data, counts, row_bytes);
    }
  }

  partial_results(const partial_results&) = delete;
  partial_results& operator=(const partial_results&) = delete;
  ~partial_results() = default;

  /// A row for each piece that has rows.
  [[nodiscard]] const partial_rows& all() const { return all_; }

 private:
  std::vector<std::byte> bytes_;
  partial_rows all_{};
};

}  // namespace perch::detail
