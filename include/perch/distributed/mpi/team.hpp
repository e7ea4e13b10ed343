/// \file
/// The ranks of a communicator as a `team`. Every call of MPI is in this file.
#pragma once

#include <perch/backend/text.hpp>
#include <perch/error.hpp>
#include <perch/evaluation/divided/division.hpp>
#include <perch/evaluation/unfused.hpp>

#include <mpi.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <vector>

namespace perch::detail {

inline void check_mpi(int status, const char* action) {
  if (status != MPI_SUCCESS) {
    std::array<char, MPI_MAX_ERROR_STRING> cause{};
    int length = 0;
    MPI_Error_string(status, cause.data(), &length);
    fail<error>({"MPI failed in ", action, ": ", cause.data()});
  }
}

/// What one rank tells the others of its exception.
struct told_failure {
  enum class kind : std::uint8_t { other, shape, memory, numerical, parse };

  struct header {
    kind type = kind::other;
    std::size_t line = 0;
    std::size_t file_length = 0;
    std::size_t length = 0;
  };

  header head;
  std::string message;

  static told_failure of(const std::exception_ptr& failure) {
    told_failure told{{}, "an exception of unknown type"};
    try {
      std::rethrow_exception(failure);
    } catch (const parse_error& cause) {
      told = {{kind::parse, cause.line(), cause.file().size()}, cause.what()};
    } catch (const shape_error& cause) {
      told = {{kind::shape}, cause.what()};
    } catch (const out_of_memory& cause) {
      told = {{kind::memory}, cause.what()};
    } catch (const numerical_error& cause) {
      told = {{kind::numerical}, cause.what()};
    } catch (const std::exception& cause) {
      told.message = cause.what();
    } catch (...) {  // NOLINT(bugprone-empty-catch): it has its message.
    }
    told.head.length = told.message.size();
    return told;
  }

  [[noreturn]] void raise(int rank) const {
    const std::string whose = join({" (on rank ", rank, ")"});
    switch (head.type) {
      case kind::shape:
        throw shape_error(message + whose);
      case kind::memory:
        throw out_of_memory(message + whose);
      case kind::numerical:
        throw numerical_error(message + whose);
      case kind::parse:
        throw parse_error(message.substr(0, head.file_length), head.line,
                          message.substr(message.find(": ", head.file_length) + 2) + whose);
      case kind::other:
        break;
    }
    throw error(message + whose);
  }
};

/// It has a duplicate of the application's communicator, so that their messages cannot meet.
class mpi_team final : public team {
 public:
  explicit mpi_team(MPI_Comm original) {
    require_running();
    int between_groups = 0;
    if (original == MPI_COMM_NULL ||
        MPI_Comm_test_inter(original, &between_groups) != MPI_SUCCESS || between_groups != 0) {
      fail<error>({"Perch needs a communicator that is neither null nor an intercommunicator"});
    }
    check_mpi(MPI_Comm_dup(original, &comm_), "duplicating a communicator");
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
  }

  mpi_team(const mpi_team&) = delete;
  mpi_team& operator=(const mpi_team&) = delete;

  ~mpi_team() override {
    if (is_running()) {
      MPI_Comm_free(&comm_);
    }
  }

  [[nodiscard]] int rank() const noexcept { return rank_; }
  [[nodiscard]] int size() const noexcept { return size_; }

  /// This rank's number among those on its machine.
  [[nodiscard]] std::size_t rank_on_node() const {
    MPI_Comm node = MPI_COMM_NULL;
    check_mpi(MPI_Comm_split_type(comm(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node),
              "finding the node's ranks");
    int number = 0;
    MPI_Comm_rank(node, &number);
    MPI_Comm_free(&node);
    return static_cast<std::size_t>(number);
  }

  [[nodiscard]] bool is(const team& other) const override {
    int likeness = MPI_IDENT;
    if (&other != this) {
      MPI_Comm_compare(comm(), static_cast<const mpi_team&>(other).comm_, &likeness);
    }
    return likeness == MPI_IDENT || likeness == MPI_CONGRUENT;
  }

  void complete(std::byte* all, const std::vector<std::size_t>& counts,
                std::size_t unit_bytes) const override {
    const unfused in_order;
    std::vector<int> sizes;
    std::vector<int> starts;
    std::size_t total = 0;
    for (const std::size_t count : counts) {
      starts.push_back(static_cast<int>(total));
      sizes.push_back(static_cast<int>(count * unit_bytes));
      total += count * unit_bytes;
    }
    if (total <= INT_MAX) {
      check_mpi(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, all, sizes.data(), starts.data(),
                               MPI_BYTE, comm()),
                "gathering");
      return;
    }
    for (int root = 0; const std::size_t count : counts) {
      broadcast(all, count * unit_bytes, root++);
      all += count * unit_bytes;
    }
  }

  void exchange(const std::byte* send, const std::vector<std::size_t>& send_counts,
                std::byte* receive, const std::vector<std::size_t>& receive_counts,
                std::size_t unit_bytes) const override {
    const unfused in_order;
    std::vector<MPI_Request> requests;
    const auto post = [&](auto* data, const std::vector<std::size_t>& counts, auto start) {
      for (int other = 0; const std::size_t count : counts) {
        in_messages(data, count * unit_bytes, [&](auto* part, int bytes) {
          check_mpi(start(part, bytes, MPI_BYTE, other, 0, comm(), &requests.emplace_back()),
                    "starting a message");
        });
        data += count * unit_bytes;
        ++other;
      }
    };
    post(receive, receive_counts, MPI_Irecv);
    post(send, send_counts, MPI_Isend);
    check_mpi(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE),
              "an exchange");
  }

  /// A rank that has failed throws its own exception, and the others that of the lowest such rank.
  void agree(const std::exception_ptr& failure) const override {
    const unfused in_order;
    int first = failure ? rank_ : size_;
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm()),
              "comparing outcomes");
    if (first == size_) {
      return;
    }
    told_failure told = first == rank_ ? told_failure::of(failure) : told_failure();
    broadcast(reinterpret_cast<std::byte*>(&told.head), sizeof told.head, first);
    told.message.resize(told.head.length);
    broadcast(reinterpret_cast<std::byte*>(told.message.data()), told.head.length, first);
    if (failure) {
      std::rethrow_exception(failure);
    }
    told.raise(first);
  }

  /// Every rank's number, in their order.
  [[nodiscard]] std::vector<std::uint64_t> all_of(std::uint64_t own) const {
    std::vector<std::uint64_t> all(static_cast<std::size_t>(size_));
    check_mpi(MPI_Allgather(&own, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, comm()),
              "comparing sizes");
    return all;
  }

  /// Throws on every rank unless all have the same number.
  void require_same(std::uint64_t own, const char* what) const {
    const std::vector<std::uint64_t> all = all_of(own);
    const auto other =
        std::find_if(all.begin(), all.end(), [&](std::uint64_t n) { return n != all.front(); });
    if (other != all.end()) {
      fail<shape_error>({"the ranks disagree on ", what, ": rank 0 has ", all.front(),
                         ", and rank ", other - all.begin(), " has ", *other});
    }
  }

 private:
  static bool is_running() {
    int begun = 0;
    int ended = 0;
    MPI_Initialized(&begun);
    MPI_Finalized(&ended);
    return begun != 0 && ended == 0;
  }

  static void require_running() {
    if (!is_running()) {
      fail<error>(
          {"distributed containers work only between the application's MPI_Init and MPI_Finalize"});
    }
  }

  [[nodiscard]] MPI_Comm comm() const {
    require_running();
    return comm_;
  }

  /// MPI counts in `int`.
  template <class Byte, class Action>
  static void in_messages(Byte* data, std::size_t bytes, const Action& action) {
    constexpr std::size_t most = std::size_t{1} << 30;
    for (std::size_t done = 0; done < bytes; done += most) {
      action(data + done, static_cast<int>(std::min(bytes - done, most)));
    }
  }

  void broadcast(std::byte* data, std::size_t bytes, int root) const {
    in_messages(data, bytes, [&](std::byte* part, int size) {
      check_mpi(MPI_Bcast(part, size, MPI_BYTE, root, comm()), "a broadcast");
    });
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace perch::detail
