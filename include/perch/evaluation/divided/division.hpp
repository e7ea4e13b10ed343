/// \file
/// Values whose rows are divided among devices, or among processes.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/evaluation/statement.hpp>
#include <perch/evaluation/tensor.hpp>

#include <concepts>
#include <cstddef>
#include <exception>
#include <memory>
#include <vector>

namespace perch::detail {

/// Processes that run the same statements. Each call is made by all of them, in the same order.
/// Only `mpi_team` derives from this, which keeps MPI out of the other headers.
class team {
 public:
  virtual ~team() = default;

  /// Whether this is the same team, with its members in the same order.
  [[nodiscard]] virtual bool is(const team& other) const = 0;

  /// Completes `all` on every member. Member n has filled in the `counts[n]` units that follow
  /// those of the members before it.
  virtual void complete(std::byte* all, const std::vector<std::size_t>& counts,
                        std::size_t unit_bytes) const = 0;

  /// Sends the next `send_counts[n]` units to each member n, and receives likewise. Only members
  /// that have something for each other exchange a message.
  virtual void exchange(const std::byte* send, const std::vector<std::size_t>& send_counts,
                        std::byte* receive, const std::vector<std::size_t>& receive_counts,
                        std::size_t unit_bytes) const = 0;

  /// Throws on every member if any of them has a failure.
  virtual void agree(const std::exception_ptr& failure) const = 0;
};

/// Runs `action`. In a team, what it throws on one member is thrown on all.
template <std::invocable Action>
void agreed(const team* members, const Action& action) {
  if (members != nullptr) {
    members->agree(failure_of(action));
  } else {
    action();
  }
}

/// Some adjacent rows, and the device that has them.
struct share {
  std::size_t first = 0;
  std::size_t count = 0;
  device_context* device = nullptr;  ///< Null if they are another process's.

  [[nodiscard]] std::size_t end() const { return first + count; }

  friend bool operator==(const share&, const share&) = default;
};

struct division {
  std::vector<share> shares;                ///< In order. With a team, one for each member.
  std::shared_ptr<const team> members;      ///< Null within one process.
  std::shared_ptr<const team> origin = {};  ///< The team that made it, even one of a single member.

  [[nodiscard]] std::size_t rows() const {
    return shares.empty() ? 0 : shares[shares.size() - 1].end();
  }

  /// The numbers of this process's shares.
  [[nodiscard]] std::vector<std::size_t> local() const {
    std::vector<std::size_t> numbers;
    for (std::size_t n = 0; n < shares.size(); ++n) {
      if (shares[n].device != nullptr) {
        numbers.push_back(n);
      }
    }
    return numbers;
  }

  [[nodiscard]] PERCH_DECL bool has_bounds_of(const division& other) const;

  /// Whether the same rows are on the same devices.
  [[nodiscard]] PERCH_DECL bool is_like(const division& other) const;

  /// The share that holds a row.
  [[nodiscard]] PERCH_DECL std::size_t owner_of(std::size_t row) const;

  /// This process's first share that has rows or, failing that, its first.
  [[nodiscard]] PERCH_DECL std::size_t home() const;
};

/// Whether `lines` are a member's own share of `rows`, which is a team's.
PERCH_DECL bool is_own_share(const stretch& lines, const division& rows);

PERCH_DECL tensor part_of(const tensor& whole, const index_ranges& part);

/// What the pieces of one statement read, and is made for them only once.
class piece_inputs {
 public:
  /// What `make()` gave when this part of `source` was first wanted on `device`.
  template <class Maker>
  auto& once(const void* source, const index_ranges& part, const device_context* device,
             const Maker& make) {
    using value = decltype(make());
    for (const entry& known : entries_) {
      if (known.source == source && known.part == part && known.device == device) {
        return *static_cast<value*>(known.made.get());
      }
    }
    const auto made = std::make_shared<value>(make());
    entries_.push_back({source, part, device, made});
    return *made;
  }

 private:
  struct entry {
    const void* source;
    index_ranges part;
    const device_context* device;
    std::shared_ptr<void> made;
  };

  std::vector<entry> entries_;
};

/// A leaf of an expression whose rows are divided.
class divided : public procedure {
 public:
  divided() : procedure(true) {}

  [[nodiscard]] virtual const division& rows() const = 0;

  /// Adds to `out` the nodes that give a part of the value, for a piece that runs on `device`.
  virtual node_index lower_part(const index_ranges& part, device_context& device, statement& out,
                                piece_inputs& inputs) const = 0;

  /// Whether the rows lie in memory, and are not computed when they are read.
  [[nodiscard]] virtual bool is_stored() const { return false; }

  [[nodiscard]] const divided* as_divided() const final { return this; }
  [[nodiscard]] bool can_be_recorded() const final { return !rows().members; }

  [[nodiscard]] PERCH_DECL device_context& home() const override;
};

PERCH_DECL const divided* as_divided(const node& value);

}  // namespace perch::detail
