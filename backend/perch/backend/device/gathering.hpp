/// \file
/// What the runtime knows of `fuse` and `record`.
#pragma once

#include <functional>
#include <vector>

namespace perch::detail {

class command_list;
class storage;

/// Kernels that take whole containers, and run on the device of the first that they write.
struct direct_launches {
  struct container {
    storage* memory;
    bool is_written;
  };

  std::vector<container> containers;
  std::function<void(command_list&)> add;  ///< Finds container n in slot n.
};

/// Holds back the statements of one thread, to plan them together.
class gathering {
 public:
  /// Runs what was gathered, because the thread is about to use a device or a container directly.
  /// A recording throws instead.
  virtual void make_way() = 0;

  virtual void add(direct_launches work) = 0;

 protected:
  gathering() = default;
  gathering(const gathering&) = default;
  gathering& operator=(const gathering&) = default;
  ~gathering() = default;
};

}  // namespace perch::detail
