/// \file
/// How work that is more than statements fits into `fuse` and `record`.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/evaluation/tensor.hpp>

#include <functional>
#include <new>
#include <span>
#include <vector>

namespace perch::detail {

class gathering;

/// Runs what this thread has gathered, and has its statements run at once for as long as it lives.
class unfused {
 public:
  /// \throws error inside `record`.
  PERCH_DECL unfused();

  /// For a destructor. A failure is kept for the end of the scope, and a recording is left as it
  /// is.
  PERCH_DECL explicit unfused(std::nothrow_t /*tag*/) noexcept;

  unfused(const unfused&) = delete;
  unfused& operator=(const unfused&) = delete;
  PERCH_DECL ~unfused();

 private:
  gathering* suspended_;
};

/// Work of the host that keeps its place among gathered statements, and that a recording repeats.
struct host_work {
  std::vector<tensor> read;
  std::vector<tensor> written;

  /// It must reach containers only through its arguments, since a recording may give it others.
  std::function<void(std::span<const tensor> read, std::span<const tensor> written)> run;
};

/// Runs `work` now or, inside `fuse` and `record`, in its turn.
PERCH_DECL void run_in_turn(host_work work);

/// Says that the container of these elements has given them up for others. Recordings that use them
/// fail from then on, and so does one that is being made, unless they are its own.
PERCH_DECL void retire(const tensor& elements) noexcept;

/// Makes a recording that is being made fail at its end, for what cannot throw.
PERCH_DECL void note_unrepeatable(const char* what) noexcept;

}  // namespace perch::detail
