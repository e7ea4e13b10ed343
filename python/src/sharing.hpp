/// \file
/// Memory that Perch and another library both use, on a device that computes in the host's memory.
///
/// The other library reads and writes it at any time. So nothing that reads it stays pending, and
/// a statement that touches it ends before it returns.
#pragma once

#include <memory>
#include <vector>

#include "value.hpp"

namespace perch::python {

/// The shared storages of one statement.
class host_contact {
 public:
  void add(value& used) {
    if (used.owner().host_views != 0) {
      shared_.push_back(used.elements().data);
    }
  }

  /// Drops their replicas, which the host may have made stale. The GIL is not needed.
  void before_use() const;

  /// Waits for a device, or with null for all that are open. The GIL is not needed.
  void after_use(device_context* place) const;

 private:
  std::vector<std::shared_ptr<storage>> shared_;
};

[[nodiscard]] bool shares_host_memory(const device_context& place);

/// A value over the elements of a NumPy array.
value_ptr borrow_from_numpy(nb::handle host, device_context& place);

/// A NumPy array over the elements of a value.
nb::object lend_to_numpy(const value_ptr& lent);

}  // namespace perch::python
