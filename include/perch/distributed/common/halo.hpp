/// \file
/// A sparse matrix divided by rows, and the exchange of the few entries of a vector that each share
/// needs from the others: its ghosts.
#pragma once

#include <perch/algorithms.hpp>
#include <perch/evaluation/divided/row_blocks.hpp>
#include <perch/host_memory.hpp>
#include <perch/sparse.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace perch::detail {

/// The rows of one share, as two matrices on its device.
template <solver_element T>
struct sparse_share {
  compressed_matrix<T> own;    ///< The columns of its own share of a vector.
  compressed_matrix<T> ghost;  ///< A column for each ghost.

  std::vector<std::uint64_t> ghosts;  ///< Each one's index in its owner's share, owner by owner.
  std::vector<std::size_t> received;  ///< How many are each share's.
  vector<std::uint64_t> wanted;       ///< The indices that the others need of this one, in turn.
  std::vector<std::size_t> sent;      ///< How many each needs.

  sparse_share() = default;

  /// \param rows Which of `host` are this share's. Their columns are those of the whole matrix.
  template <sparse_index Index>
  sparse_share(const csr_arrays<T, Index>& host, const stretch& rows, const division& columns,
               std::size_t number)
      : received(columns.shares.size()), sent(columns.shares.size()) {
    const share& mine = columns.shares[number];
    const auto is_own = [&](std::size_t j) { return j >= mine.first && j < mine.end(); };
    for (std::size_t k = host.row_starts[rows.first]; k < host.row_starts[rows.first + rows.count];
         ++k) {
      if (!is_own(host.columns[k])) {
        ghosts.push_back(host.columns[k]);
      }
    }
    std::sort(ghosts.begin(), ghosts.end());
    ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());

    const auto part = [&](bool owned) {
      const auto each_entry = [&](const auto& add) {
        for (std::size_t i = 0; i < rows.count; ++i) {
          for (std::size_t k = host.row_starts[rows.first + i];
               k < host.row_starts[rows.first + i + 1]; ++k) {
            if (const std::size_t j = host.columns[k]; is_own(j) == owned) {
              add(i, owned ? j - mine.first : ghost_number(j), host.values[k]);
            }
          }
        }
      };
      return compressed_matrix<T>(
          assemble<T, Index>(rows.count, owned ? mine.count : ghosts.size(), each_entry),
          device(*mine.device));
    };
    own = part(true);
    ghost = part(false);
    for (std::uint64_t& index : ghosts) {
      const std::size_t owner = columns.owner_of(index);
      ++received[owner];
      index -= columns.shares[owner].first;
    }
  }

 private:
  [[nodiscard]] std::size_t ghost_number(std::size_t column) const {
    return static_cast<std::size_t>(std::lower_bound(ghosts.begin(), ghosts.end(), column) -
                                    ghosts.begin());
  }
};

inline std::size_t total_before(const std::vector<std::size_t>& counts, std::size_t index) {
  return std::accumulate(counts.data(), counts.data() + index, std::size_t{0});
}

/// As `team::exchange`, for units of a type.
template <class Unit>
void swap_units(const team& members, const Unit* out, const std::vector<std::size_t>& out_counts,
                Unit* in, const std::vector<std::size_t>& in_counts) {
  members.exchange(reinterpret_cast<const std::byte*>(out), out_counts,
                   reinterpret_cast<std::byte*>(in), in_counts, sizeof(Unit));
}

template <solver_element T>
class sparse_shares {
 public:
  /// \param columns Has the devices of `rows`.
  /// \param host All rows, or else only this member's.
  /// \param check Throws if they do not fit.
  template <sparse_index Index, std::invocable Check>
  sparse_shares(division rows, division columns, const csr_arrays<T, Index>& host, bool all_rows,
                const Check& check)
      : rows_(std::move(rows)), columns_(std::move(columns)), shares_(rows_.shares.size()) {
    agreed(rows_.members.get(), [&] {
      check();
      check_rows(host);
      for (const std::size_t n : rows_.local()) {
        const share& own = rows_.shares[n];
        shares_[n] = {host, {all_rows ? own.first : 0, own.count}, columns_, n};
      }
    });
    if (rows_.members) {
      tell_members();
    } else {
      tell_shares();
    }
  }

  [[nodiscard]] const division& rows() const { return rows_; }
  [[nodiscard]] const division& columns() const { return columns_; }
  [[nodiscard]] const sparse_share<T>& operator[](std::size_t n) const { return shares_[n]; }

  /// The ghosts of each share.
  /// \param meanwhile Enqueues the work that is to run while they travel.
  template <std::invocable Overlapped>
  [[nodiscard]] std::vector<vector<T>> exchange(const row_blocks& x,
                                                const Overlapped& meanwhile) const {
    std::vector<vector<T>> outgoing(shares_.size());
    std::vector<vector<T>> ghosts(shares_.size());
    for (const std::size_t n : rows_.local()) {
      const sparse_share<T>& own = shares_[n];
      if (!own.wanted.empty()) {
        outgoing[n] = gather(vector_view<const T>(x.blocks()[n]), own.wanted);
      }
      if (!own.ghosts.empty()) {
        adopt_elements(ghosts[n],
                       allocate_tensor(*rows_.shares[n].device, x.type(), own.ghosts.size(), 1));
      }
    }
    meanwhile();
    for (const std::size_t n : rows_.local()) {
      if (rows_.members) {
        send_and_receive(shares_[n], outgoing[n], ghosts[n]);
      } else {
        fetch(n, outgoing, ghosts[n]);
      }
    }
    return ghosts;
  }

 private:
  void set_wanted(std::size_t n, const std::vector<std::uint64_t>& indices) {
    shares_[n].wanted = vector<std::uint64_t>(device(*rows_.shares[n].device));
    copy(indices, shares_[n].wanted);
  }

  void tell_shares() {
    for (std::size_t owner = 0; owner < shares_.size(); ++owner) {
      std::vector<std::uint64_t> indices;
      for (std::size_t n = 0; const sparse_share<T>& reader : shares_) {
        const std::span asked =
            std::span(reader.ghosts)
                .subspan(total_before(reader.received, owner), reader.received[owner]);
        indices.insert(indices.end(), asked.begin(), asked.end());
        shares_[owner].sent[n++] = asked.size();
      }
      set_wanted(owner, indices);
    }
  }

  void tell_members() {
    sparse_share<T>& own = shares_[rows_.home()];
    const std::vector<std::size_t> one_each(shares_.size(), 1);
    swap_units(*rows_.members, own.received.data(), one_each, own.sent.data(), one_each);
    std::vector<std::uint64_t> indices(total_before(own.sent, shares_.size()));
    swap_units(*rows_.members, own.ghosts.data(), own.received, indices.data(), own.sent);
    agreed(rows_.members.get(), [&] { set_wanted(rows_.home(), indices); });
  }

  void send_and_receive(const sparse_share<T>& own, const vector<T>& outgoing,
                        vector<T>& ghosts) const {
    std::vector<T, pinned_allocator<T>> staged(outgoing.size() + ghosts.size(), own.own.device());
    const std::span out = std::span(staged).first(outgoing.size());
    const std::span in = std::span(staged).last(ghosts.size());
    copy(outgoing, out);
    swap_units(*rows_.members, out.data(), own.sent, in.data(), own.received);
    copy_from_host(in.data(), tensor_of(ghosts));
  }

  void fetch(std::size_t reader, const std::vector<vector<T>>& outgoing, vector<T>& ghosts) const {
    const std::vector<std::size_t>& received = shares_[reader].received;
    for (std::size_t owner = 0; owner < shares_.size(); ++owner) {
      if (received[owner] != 0) {
        const slice from(total_before(shares_[owner].sent, reader), 1, received[owner]);
        const slice to(total_before(received, owner), 1, received[owner]);
        copy_exactly(tensor_of(project(outgoing[owner], from)), tensor_of(project(ghosts, to)));
      }
    }
  }

  division rows_;
  division columns_;
  std::vector<sparse_share<T>> shares_;  ///< Those of other processes are empty.
};

template <solver_element T>
using shared_sparse = std::shared_ptr<const sparse_shares<T>>;

}  // namespace perch::detail
