/// \file
/// The ranks that work together, their devices, and how rows are dealt out to them.
#pragma once

#include <perch/backend/os/environment.hpp>
#include <perch/container/slice.hpp>
#include <perch/device.hpp>
#include <perch/distributed/mpi/team.hpp>
#include <perch/evaluation/divided/division.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace perch::mpi {

/// An MPI communicator, and this rank's device. Copies are handles to the same. Its constructors,
/// like all that is done with distributed containers, are called by every rank in the same order.
class communicator {
 public:
  /// The ranks of each machine take its GPUs in turn or, if it has none, its other devices.
  /// `PERCH_DEVICE` overrides that.
  explicit communicator(MPI_Comm ranks) : team_(std::make_shared<detail::mpi_team>(ranks)) {
    const std::size_t number = team_->rank_on_node();
    agree([&] {
      const std::vector<perch::device>& all = devices();
      const auto gpus =
          std::count_if(all.begin(), all.end(), [](perch::device each) { return each.is_gpu(); });
      const bool is_named = !detail::environment_variable("PERCH_DEVICE").value_or("").empty();
      device_ = &context_of(
          is_named ? default_device()
                   : all[number % (gpus != 0 ? static_cast<std::size_t>(gpus) : all.size())]);
    });
  }

  communicator(MPI_Comm ranks, perch::device own)
      : team_(std::make_shared<detail::mpi_team>(ranks)), device_(&context_of(own)) {}

  communicator(const communicator&) = default;
  communicator& operator=(const communicator&) = default;
  ~communicator() = default;

  [[nodiscard]] int rank() const noexcept { return team_->rank(); }
  [[nodiscard]] int size() const noexcept { return team_->size(); }
  [[nodiscard]] perch::device device() const noexcept { return perch::device(*device_); }

  /// Runs work of this rank's own, such as reading its input. If that throws on any rank, this
  /// throws on all, so that none is left waiting. `action` must not communicate.
  template <std::invocable Action>
  void agree(const Action& action) const {
    detail::agreed(team_.get(), action);
  }

  /// \cond
  explicit communicator(const detail::division& rows)
      : team_(std::static_pointer_cast<const detail::mpi_team>(rows.origin)),
        device_(rows.shares[rows.home()].device) {}

  friend const std::shared_ptr<const detail::mpi_team>& team_of(const communicator& self) {
    return self.team_;
  }
  /// \endcond

 private:
  std::shared_ptr<const detail::mpi_team> team_;
  detail::device_context* device_ = nullptr;
};

/// Which rows each rank has: adjacent ones, in the order of the ranks. A rank may have none.
class distribution {
 public:
  /// As even as can be.
  /// \throws shape_error unless all ranks give the same number.
  distribution(std::size_t rows, const mpi::communicator& ranks) : ranks_(ranks) {
    team_of(ranks)->require_same(rows, "the number of rows");
    const auto size = static_cast<std::size_t>(ranks.size());
    for (std::size_t rank = 0; rank < size; ++rank) {
      add(rows / size + (rank < rows % size ? 1 : 0));
    }
  }

  /// Each rank says how many rows it has.
  [[nodiscard]] static distribution from_local(std::size_t own_rows,
                                               const mpi::communicator& ranks) {
    distribution made(ranks);
    for (const std::uint64_t count : team_of(ranks)->all_of(own_rows)) {
      made.add(count);
    }
    return made;
  }

  [[nodiscard]] const mpi::communicator& communicator() const noexcept { return ranks_; }

  /// The rows of all ranks together.
  [[nodiscard]] std::size_t size() const noexcept { return rows_.rows(); }

  /// This rank's rows.
  [[nodiscard]] range local_rows() const { return rows_of(ranks_.rank()); }

  [[nodiscard]] range rows_of(int rank) const {
    if (rank < 0 || rank >= ranks_.size()) {
      detail::fail<shape_error>(
          {"there is no rank ", std::to_string(rank), " among ", ranks_.size()});
    }
    const detail::share& own = rows_.shares[static_cast<std::size_t>(rank)];
    return {own.first, own.end()};
  }

  /// \cond
  explicit distribution(const detail::division& rows) : ranks_(rows), rows_(rows) {}

  friend const detail::division& division_of(const distribution& self) { return self.rows_; }
  /// \endcond

 private:
  explicit distribution(const mpi::communicator& ranks) : ranks_(ranks) {}

  /// One rank alone is no team, and so sends nothing.
  void add(std::size_t count) {
    if (count > PTRDIFF_MAX - size()) {
      detail::fail<shape_error>({"the number of rows overflows; was one negative?"});
    }
    const bool own = std::cmp_equal(rows_.shares.size(), ranks_.rank());
    rows_.shares.push_back({size(), count, own ? &context_of(ranks_.device()) : nullptr});
    rows_.origin = team_of(ranks_);
    rows_.members = ranks_.size() > 1 ? rows_.origin : nullptr;
  }

  mpi::communicator ranks_;
  detail::division rows_;
};

}  // namespace perch::mpi
