/// \file
/// What the engine asks of `fuse` and `record`. It goes through this interface, so that only
/// programs that use them compile them.
#pragma once

#include <perch/backend/device/gathering.hpp>
#include <perch/backend/device/process.hpp>
#include <perch/evaluation/ownership.hpp>
#include <perch/evaluation/statement.hpp>
#include <perch/evaluation/unfused.hpp>

namespace perch::detail {

class scope : public gathering {
 public:
  using gathering::add;

  /// Takes a statement that is validated and prepared, and whose targets share a device.
  virtual void add(const statement& work) = 0;
  virtual void add(host_work work) = 0;

  /// Whether nothing runs until a later call.
  [[nodiscard]] virtual bool is_recording() const = 0;

  /// Whether something that is gathered writes to `memory`.
  [[nodiscard]] virtual bool will_write(const storage& memory) const = 0;

  /// As `make_way`, for a destructor. A failure is kept for the end of the scope.
  virtual void make_way_quietly() noexcept = 0;

  /// A container is about to take another storage.
  virtual void note_change(ownership& /*owner*/, tensor& /*own*/) noexcept {}
  virtual void note_destruction(const ownership& /*owner*/) noexcept {}

  /// Something is done that a recording could not repeat.
  virtual void note_unrepeatable(const char* /*what*/) noexcept {}

 protected:
  scope() = default;
  scope(const scope&) = default;
  scope& operator=(const scope&) = default;
  ~scope() = default;
};

/// The one that gathers this thread's statements, if any.
inline scope* this_scope() { return static_cast<scope*>(this_process().gathering_of_thread()); }

inline bool is_recording() {
  const scope* const open = this_scope();
  return open != nullptr && open->is_recording();
}

}  // namespace perch::detail
