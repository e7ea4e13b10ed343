#include <perch/backend/device/device.hpp>
#include <perch/backend/device/discovery.hpp>
#include <perch/backend/transfer/completion.hpp>

#include <cstdint>

#include "bindings.hpp"
#include "gil.hpp"

namespace perch::python {

void bind_devices(nb::module_& core) {
  const nb::call_guard<released_gil> waits;

  nb::class_<device_stats>(core, "DeviceStats",
                           "A snapshot of a device's counters, which advance at enqueue.")
      .def_ro("kernel_launches", &device_stats::kernel_launches)
      .def_ro("programs_built", &device_stats::programs_built)
      .def_ro("allocations", &device_stats::allocations)
      .def_ro("bytes_in_use", &device_stats::bytes_in_use)
      .def_ro("bytes_uploaded", &device_stats::bytes_uploaded)
      .def_ro("bytes_downloaded", &device_stats::bytes_downloaded)
      .def_ro("migrations", &device_stats::migrations)
      .def_ro("bytes_migrated", &device_stats::bytes_migrated);

  nb::class_<completion>(core, "Completion", "The end of a transfer that runs in the background.")
      .def("ready", &completion::ready, waits, "Whether the transfer has ended.")
      .def("wait", &completion::wait, waits, "Waits for it, and raises its error if it failed.");

  nb::class_<device>(core, "Device", "An OpenCL device. `perch.devices()` lists them.")
      .def_prop_ro("name", &device::name, "The name that its driver gives it.")
      .def_prop_ro("is_gpu", &device::is_gpu, "Whether it is a GPU.")
      .def_prop_ro("supports_double", &device::supports_double, "Whether it has float64.")
      .def("stats", &device::stats, "Its counters as they are now.")
      .def("finish", &device::finish, waits,
           "Waits for what has been enqueued. Only timing needs this.")
      .def("trim_memory", &device::trim_memory, waits,
           "Gives pooled memory and replicas back to the driver.")
      .def(
          "__eq__", [](device a, device b) { return a == b; }, nb::is_operator())
      .def("__hash__",
           [](device self) { return reinterpret_cast<std::intptr_t>(&context_of(self)); })
      .def("__repr__", [](device self) { return join({"<perch.Device ", self.name(), ">"}); });

  core.def(
      "devices", [] { return devices(); }, waits,
      "The usable devices of all platforms, GPUs first.");
  core.def("default_device", default_device, waits,
           "The first device, or the one that the variable PERCH_DEVICE names.");
}

}  // namespace perch::python
