/// \file
/// A divided sparse matrix on the hosts, for algebra that gives another one. Every function here is
/// called by all members of a team.
#pragma once

#include <perch/distributed/common/divided_sparse.hpp>
#include <perch/solvers/preconditioners/kept_matrix.hpp>
#include <perch/solvers/rotation.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace perch::detail {

template <class T>
using wide_rows = csr_arrays<T, std::uint64_t>;

/// Sends each unit to the member that `to` names, and gives those that came.
template <class Unit, std::invocable<const Unit&> To>
std::vector<Unit> delivered(const division& among, std::vector<Unit> units, const To& to) {
  if (!among.members) {
    return units;
  }
  std::vector<std::size_t> sent(among.shares.size());
  for (const Unit& each : units) {
    ++sent[to(each)];
  }
  std::vector<std::size_t> next(sent.size());
  std::exclusive_scan(sent.begin(), sent.end(), next.begin(), std::size_t{0});
  std::vector<Unit> sorted(units.size());
  for (const Unit& each : units) {
    sorted[next[to(each)]++] = each;
  }
  const std::vector<std::size_t> one_each(sent.size(), 1);
  std::vector<std::size_t> received(sent.size());
  swap_units(*among.members, sent.data(), one_each, received.data(), one_each);
  units.resize(total_before(received, received.size()));
  swap_units(*among.members, sorted.data(), sent, units.data(), received);
  return units;
}

/// The units of all members, one after another.
template <class Unit>
std::vector<Unit> from_all(const division& among, std::vector<Unit> own) {
  if (!among.members) {
    return own;
  }
  std::vector<std::size_t> counts(among.shares.size());
  counts[among.home()] = own.size();
  among.members->complete(reinterpret_cast<std::byte*>(counts.data()),
                          std::vector<std::size_t>(counts.size(), 1), sizeof(std::size_t));
  std::vector<Unit> all(total_before(counts, counts.size()));
  std::copy(own.begin(), own.end(), all.data() + total_before(counts, among.home()));
  among.members->complete(reinterpret_cast<std::byte*>(all.data()), counts, sizeof(Unit));
  return all;
}

inline std::size_t sum_over(const division& among, std::size_t own) {
  const std::vector<std::size_t> all = from_all(among, std::vector{own});
  return total_before(all, all.size());
}

template <solver_element T>
struct sparse_on_hosts {
  division rows;
  division columns;
  wide_rows<T> own = {0, columns.rows()};  ///< This process's rows, with the columns of the whole.

  /// The number in the whole of this process's first row.
  [[nodiscard]] std::size_t first() const {
    return rows.members ? rows.shares[rows.home()].first : 0;
  }

  [[nodiscard]] std::size_t total_entries() const { return sum_over(rows, own.nnz()); }

  /// The columns of the entries of a share of this process.
  [[nodiscard]] std::span<const std::uint64_t> columns_in(std::size_t n) const {
    const std::size_t start = own.row_starts[rows.shares[n].first - first()];
    return std::span(own.columns)
        .subspan(start, own.row_starts[rows.shares[n].end() - first()] - start);
  }

  [[nodiscard]] std::vector<triplet<T>> triplets() const {
    std::vector<triplet<T>> all;
    all.reserve(own.nnz());
    for_each_entry(own, [&, top = first()](std::size_t i, std::size_t j, T value) {
      all.push_back({top + i, j, value});
    });
    return all;
  }

  /// \param entries Of this process's rows, by their numbers in the whole.
  void assemble_from(const std::vector<triplet<T>>& entries) {
    const std::size_t count = rows.members ? rows.shares[rows.home()].count : rows.rows();
    own = assemble<T, std::uint64_t>(count, columns.rows(), [&, top = first()](const auto& add) {
      for (const triplet<T>& entry : entries) {
        add(entry.row - top, entry.column, entry.value);
      }
    });
  }
};

template <solver_element T>
sparse_on_hosts<T> on_hosts(const sparse_shares<T>& a) {
  sparse_on_hosts<T> made{a.rows(), a.columns()};
  agreed(a.rows().members.get(), [&] {
    std::vector<triplet<T>> entries;
    for (const std::size_t n : a.rows().local()) {
      const std::size_t top = a.rows().shares[n].first;
      std::vector<std::uint64_t> ghosts = a[n].ghosts;
      for (std::size_t owner = 0, k = 0; owner < a[n].received.size(); ++owner) {
        for (const std::size_t end = k + a[n].received[owner]; k < end; ++k) {
          ghosts[k] += a.columns().shares[owner].first;
        }
      }
      for_each_entry(download_rows(a[n].own), [&](std::size_t i, std::size_t j, T value) {
        entries.push_back({top + i, a.columns().shares[n].first + j, value});
      });
      for_each_entry(download_rows(a[n].ghost), [&](std::size_t i, std::size_t j, T value) {
        entries.push_back({top + i, ghosts[j], value});
      });
    }
    made.assemble_from(entries);
  });
  return made;
}

template <solver_element T>
sparse_on_hosts<T> adjoint_rows(const sparse_on_hosts<T>& a) {
  std::vector<triplet<T>> entries = a.triplets();
  for (triplet<T>& entry : entries) {
    entry = {entry.column, entry.row, conjugate_number(entry.value)};
  }
  sparse_on_hosts<T> made{a.columns, a.rows};
  made.assemble_from(delivered(a.rows, std::move(entries), [&](const triplet<T>& entry) {
    return a.columns.owner_of(entry.row);
  }));
  return made;
}

/// Numbers of its own for the unknowns that a share works with: first its own, and then its ghosts.
class local_numbers {
 public:
  explicit local_numbers(const share& own) : own_(own) {}

  /// Adds the unknowns that are not the share's own, each with the rest of its node.
  local_numbers& add(std::span<const std::uint64_t> unknowns, std::size_t block = 1) {
    for (const std::uint64_t each : unknowns) {
      for (std::size_t k = 0; k < block && !is_own(each); ++k) {
        ghosts_.push_back(each - each % block + k);
      }
    }
    std::sort(ghosts_.begin(), ghosts_.end());
    ghosts_.erase(std::unique(ghosts_.begin(), ghosts_.end()), ghosts_.end());
    return *this;
  }

  [[nodiscard]] const share& own() const { return own_; }
  [[nodiscard]] const std::vector<std::uint64_t>& ghosts() const { return ghosts_; }
  [[nodiscard]] std::size_t size() const { return own_.count + ghosts_.size(); }

  [[nodiscard]] std::size_t in_whole(std::size_t local) const {
    return local < own_.count ? own_.first + local : ghosts_[local - own_.count];
  }

  [[nodiscard]] std::optional<std::size_t> find(std::size_t unknown) const {
    if (is_own(unknown)) {
      return unknown - own_.first;
    }
    const auto at = std::lower_bound(ghosts_.begin(), ghosts_.end(), unknown);
    return at != ghosts_.end() && *at == unknown
               ? std::optional(own_.count + static_cast<std::size_t>(at - ghosts_.begin()))
               : std::nullopt;
  }

 private:
  [[nodiscard]] bool is_own(std::size_t unknown) const {
    return unknown >= own_.first && unknown < own_.end();
  }

  share own_;
  std::vector<std::uint64_t> ghosts_;
};

/// The rows that a share works with, in the order of its numbers. Their columns are the whole's.
template <solver_element T>
wide_rows<T> rows_in(const sparse_on_hosts<T>& a, const local_numbers& wanted) {
  struct message {
    std::size_t asker;
    triplet<T> entry;  ///< In the asker's rows. A request has the whole's row in place of a column.
  };
  const auto for_row = [&, top = a.first()](std::size_t row, const auto& visit) {
    for (std::size_t k = a.own.row_starts[row - top]; k < a.own.row_starts[row - top + 1]; ++k) {
      visit(a.own.columns[k], a.own.values[k]);
    }
  };
  std::vector<message> requests;
  for (std::size_t i = wanted.own().count; i < wanted.size(); ++i) {
    requests.push_back({a.rows.home(), {i, wanted.in_whole(i)}});
  }
  std::vector<message> replies;
  for (const message& request : delivered(a.rows, std::move(requests), [&](const message& each) {
         return a.rows.owner_of(each.entry.column);
       })) {
    for_row(request.entry.column, [&](std::size_t j, T value) {
      replies.push_back({request.asker, {request.entry.row, j, value}});
    });
  }
  replies = delivered(a.rows, std::move(replies), [](const message& each) { return each.asker; });
  return assemble<T, std::uint64_t>(wanted.size(), a.columns.rows(), [&](const auto& add) {
    for (std::size_t i = 0; i < wanted.own().count; ++i) {
      for_row(wanted.in_whole(i), [&](std::size_t j, T value) { add(i, j, value); });
    }
    for (const message& reply : replies) {
      add(reply.entry.row, reply.entry.column, reply.entry.value);
    }
  });
}

/// Some rows on a share's device, without the columns that it has no numbers for.
template <solver_element T>
iterative::kept_matrix on_device(const wide_rows<T>& rows, const local_numbers& columns) {
  const csr_arrays<T> local = assemble<T>(rows.rows, columns.size(), [&](const auto& add) {
    for_each_entry(rows, [&](std::size_t i, std::size_t j, T value) {
      if (const std::optional<std::size_t> known = columns.find(j)) {
        add(i, *known, value);
      }
    });
  });
  return iterative::kept_matrix(upload_rows(local, device(*columns.own().device)));
}

/// Appends the first `count` rows of a share's matrix. Their columns may be out of order.
template <solver_element T>
void append_rows(wide_rows<T>& to, const iterative::kept_matrix& from, std::size_t count,
                 const local_numbers& columns) {
  const csr_arrays<T> local = download_rows(from.as<T>());
  for (std::size_t i = 0; i < count; ++i, ++to.rows) {
    for (std::size_t k = local.row_starts[i]; k < local.row_starts[i + 1]; ++k) {
      to.columns.push_back(columns.in_whole(local.columns[k]));
      to.values.push_back(local.values[k]);
    }
    to.row_starts.push_back(to.nnz());
  }
}

/// Some matrix times `right`, share by share on their devices.
/// \param middle Gives the numbers of the rows of `right` that share n needs.
/// \param multiply Takes n and those rows, and gives a matrix that starts with the share's result.
template <solver_element T, std::invocable<std::size_t> Middle,
          std::invocable<std::size_t, const iterative::kept_matrix&> Multiply>
sparse_on_hosts<T> times_rows(const division& rows, const sparse_on_hosts<T>& right,
                              const Middle& middle, const Multiply& multiply) {
  sparse_on_hosts<T> made{rows, right.columns};
  for (const std::size_t n : rows.local()) {
    const wide_rows<T> needed = rows_in(right, middle(n));
    agreed(rows.members.get(), [&] {
      if (rows.shares[n].count != 0) {
        const local_numbers columns = local_numbers(right.columns.shares[n]).add(needed.columns);
        append_rows(made.own, multiply(n, on_device(needed, columns)), rows.shares[n].count,
                    columns);
      }
    });
  }
  return made;
}

template <solver_element T>
sparse_on_hosts<T> product_of(const sparse_on_hosts<T>& left, const sparse_on_hosts<T>& right) {
  std::optional<local_numbers> middle;
  wide_rows<T> own;
  return times_rows(
      left.rows, right,
      [&](std::size_t n) {
        own = rows_in(left, local_numbers(left.rows.shares[n]));
        return middle.emplace(left.columns.shares[n]).add(own.columns);
      },
      [&](std::size_t /*n*/, const iterative::kept_matrix& needed) {
        const iterative::kept_matrix factor = on_device(own, *middle);
        return iterative::kept_matrix(perch::prod(factor.as<T>(), needed.as<T>()), needed.home());
      });
}

template <solver_element T>
shared_sparse<T> on_devices(sparse_on_hosts<T> from) {
  sort_and_merge(from.own);
  return std::make_shared<const sparse_shares<T>>(from.rows, from.columns, from.own,
                                                  !from.rows.members, [] {});
}

}  // namespace perch::detail
