#include "sharing.hpp"

#include <nanobind/ndarray.h>

#include <perch/backend/memory/storage.hpp>
#include <perch/evaluation/host_access.hpp>
#include <perch/evaluation/scope.hpp>

#include <cstdint>
#include <mutex>
#include <utility>

#include "evaluation.hpp"
#include "gil.hpp"
#include "host.hpp"

namespace perch::python {
namespace {

void require_host_memory(const device_context& place) {
  if (!shares_host_memory(place)) {
    raise(PyExc_ValueError,
          {"a copy cannot be avoided, since ", capabilities_of(place).name, " is not a CPU"});
  }
}

std::vector<device_context*> open_devices() {
  const std::lock_guard lock(this_process().mutex);
  return this_process().opened;
}

/// Keeps a value's memory shared for as long as a NumPy array is over it.
class host_loan {
 public:
  explicit host_loan(value& lent) : owner_(lent.owner().shared_from_this()) {
    ++owner_->host_views;
  }
  host_loan(const host_loan&) = delete;
  host_loan& operator=(const host_loan&) = delete;

  ~host_loan() {
    host_contact contact;
    contact.add(*owner_);
    without_gil([&] { failure_of([&] { contact.before_use(); }); });
    --owner_->host_views;
  }

 private:
  value_ptr owner_;
};

}  // namespace

void host_contact::before_use() const {
  if (shared_.empty() || is_recording()) {
    return;
  }
  refuse_if_forked();
  for (const std::shared_ptr<storage>& memory : shared_) {
    storage::hold(*memory, storage::intent::launch).invalidate_copies();
  }
}

void host_contact::after_use(device_context* place) const {
  if (shared_.empty() || is_recording()) {
    return;
  }
  for (device_context* const each : place != nullptr ? std::vector{place} : open_devices()) {
    device(*each).finish();
  }
}

bool shares_host_memory(const device_context& place) {
  return capabilities_of(place).is_cpu && capabilities_of(place).host_memory;
}

value_ptr borrow_from_numpy(nb::handle host, device_context& place) {
  require_host_memory(place);
  if (!nb::cast<bool>(host.attr("flags").attr("forc")) ||
      !nb::cast<bool>(host.attr("dtype").attr("isnative"))) {
    raise(PyExc_ValueError,
          {"a copy cannot be avoided, unless the array is contiguous and in native byte order"});
  }
  const host_elements from(host);
  if (reinterpret_cast<std::uintptr_t>(from.data()) % from.type.bytes() != 0) {
    raise(PyExc_ValueError, {"a copy cannot be avoided, since the array is not aligned"});
  }
  auto memory = std::make_unique<borrowed_memory>();
  memory->lender = nb::borrow(host);
  tensor elements(from.layout);
  run_algorithm([&] {
    wrap(*memory->wrapper, elements, from.data(), from.shape.size(), from.shape.rows,
         from.shape.cols, place);
  });
  auto made = std::make_shared<value>(std::move(elements), from.type);
  made->borrowed = std::move(memory);
  made->is_read_only = from.is_read_only();
  made->host_views = 1;
  return made;
}

nb::object lend_to_numpy(const value_ptr& lent) {
  require_host_memory(*compute(lent)->device());
  if (lent->shape.size() == 0) {
    return download(lent);
  }
  const value_ptr owner = lent->owner().shared_from_this();
  const nb::capsule keeper(new host_loan(*owner),
                           [](void* ended) noexcept { delete static_cast<host_loan*>(ended); });
  prepare_write(owner);
  const tensor& elements = lent->elements();
  std::byte* const start = run_algorithm([&] {
    const storage::hold held(*elements.data, storage::intent::transfer_in);
    const device_block& home = held.home();
    held.invalidate_copies();
    home.device->queue.wait_for_writes(home.memory());
    home.device->queue.wait_for_uses(home.memory());
    return home.memory().host.get();
  });

  // SciPy copies an array whose base has many more elements, so these are of the same size.
  const std::size_t each = lent->type.bytes();
  const auto code = each > 8 ? nb::dlpack::dtype_code::Complex : nb::dlpack::dtype_code::UInt;
  const nb::ndarray<nb::numpy> whole(
      start, {elements.data->bytes() / each}, keeper, {},
      {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * each), 1});
  const extents strides{lent->shape.rank, each * elements.at.down, each * elements.at.across};
  nb::object host = numpy().attr("ndarray")(lent->shape.as_tuple(), numpy_dtype(lent->type), whole,
                                            each * elements.at.offset, strides.as_tuple());
  host.attr("flags").attr("writeable") = !owner->is_read_only;
  return host;
}

}  // namespace perch::python
