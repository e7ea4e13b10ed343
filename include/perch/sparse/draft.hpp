/// \file
/// A sparse matrix on the host, while entries are added to it one by one.
#pragma once

#include <perch/backend/fingerprint.hpp>
#include <perch/sparse/csr_arrays.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

namespace perch::detail {

template <class T>
class sparse_draft {
 public:
  explicit sparse_draft(csr_arrays<T, std::uint64_t> earlier) : earlier_(std::move(earlier)) {}

  [[nodiscard]] std::size_t nnz() const noexcept { return earlier_.nnz() + added_.size(); }

  [[nodiscard]] T get(std::size_t i, std::size_t j) const {
    if (const std::size_t k = find_earlier(i, j); k != earlier_.nnz()) {
      return earlier_.values[k];
    }
    const auto found = added_.find({i, j});
    return found != added_.end() ? found->second : T();
  }

  void set(std::size_t i, std::size_t j, T value) {
    const std::size_t k = find_earlier(i, j);
    (k != earlier_.nnz() ? earlier_.values[k] : added_[{i, j}]) = value;
  }

  [[nodiscard]] std::vector<triplet<T>> triplets() const {
    std::vector<triplet<T>> all;
    all.reserve(nnz());
    for_each_entry(earlier_,
                   [&](std::size_t i, std::size_t j, T value) { all.push_back({i, j, value}); });
    for (const auto& [at, value] : added_) {
      all.push_back({at.first, at.second, value});
    }
    return all;
  }

 private:
  using position = std::pair<std::size_t, std::size_t>;

  struct position_hash {
    std::size_t operator()(const position& at) const noexcept {
      return mixed(mixed(0, at.first), at.second);
    }
  };

  /// \return The number of earlier entries if (i, j) is none of them.
  [[nodiscard]] std::size_t find_earlier(std::size_t i, std::size_t j) const {
    const std::uint64_t* const columns = earlier_.columns.data();
    const std::uint64_t* const end = columns + earlier_.row_starts[i + 1];
    const std::uint64_t* const found = std::lower_bound(columns + earlier_.row_starts[i], end, j);
    return found != end && *found == j ? static_cast<std::size_t>(found - columns) : earlier_.nnz();
  }

  csr_arrays<T, std::uint64_t> earlier_;
  std::unordered_map<position, T, position_hash> added_;
};

}  // namespace perch::detail
