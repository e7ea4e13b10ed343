/// \file
/// The bodies of `discovery.hpp`.
#pragma once

#include <perch/backend/device/discovery.hpp>
#include <perch/backend/device/lifetime.hpp>
#include <perch/backend/device/process.hpp>
#include <perch/backend/os/environment.hpp>

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <cstdlib>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perch {

namespace detail {

/// A platform that fails to answer counts as one without devices.
inline std::vector<cl_device_id> installed_hardware() {
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);

  std::vector<cl_device_id> hardware;
  for (cl_platform_id platform : platforms) {
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) == CL_SUCCESS) {
      const std::size_t first = hardware.size();
      hardware.resize(first + count);
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, hardware.data() + first, nullptr);
    }
  }
  if (hardware.empty()) {
    fail(platforms.empty() ? platform_not_found : CL_DEVICE_NOT_FOUND,
         {"no OpenCL device was found: install your GPU's OpenCL driver, or PoCL to run on the "
          "CPU (on Debian and Ubuntu: apt install pocl-opencl-icd)"});
  }
  return hardware;
}

inline void discover(process& state) {
  const std::lock_guard lock(state.mutex);
  if (state.discovered != nullptr) {
    return;
  }
  const std::vector<cl_device_id> hardware = installed_hardware();
  std::vector<device> found;
  for (const bool gpus : {true, false}) {
    for (cl_device_id id : hardware) {
      const cl::Device handle(id);
      if (const capabilities can = describe(handle); can.is_gpu == gpus) {
        found.emplace_back(open_device(state, {handle, {}, {}}, can));
      }
    }
  }
  state.discovered = new std::vector<device>(std::move(found));
}

device select_device(const std::vector<device>& all, std::string_view wanted) {
  const bool by_index = wanted.find_first_not_of("0123456789") == std::string_view::npos;
  const auto same_letter = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  std::string choices;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const std::string& name = all[index].name();
    if (by_index ? wanted == join({index})
                 : std::search(name.begin(), name.end(), wanted.begin(), wanted.end(),
                               same_letter) != name.end()) {
      return all[index];
    }
    append(choices, {index == 0 ? "" : ", ", index, " (", name, ")"});
  }
  fail(CL_DEVICE_NOT_FOUND, {"no device matches \"", wanted, "\"; the devices are ", choices});
}

}  // namespace detail

const std::vector<device>& devices() {
  detail::refuse_if_forked();
  detail::process& state = detail::this_process();
  if (state.discovered == nullptr) {
    detail::discover(state);
  }
  return *state.discovered;
}

device default_device() {
  detail::process& state = detail::this_process();
  if (state.preferred == nullptr) {
    const std::vector<device>& all = devices();
    const std::string wanted = detail::environment_variable("PERCH_DEVICE").value_or("");
    device chosen = all.front();
    try {
      chosen = !wanted.empty() ? detail::select_device(all, wanted) : chosen;
    } catch (const device_error& unknown) {
      throw device_error(detail::join({"PERCH_DEVICE: ", unknown.what()}), unknown.code());
    }
    detail::device_context* unset = nullptr;
    state.preferred.compare_exchange_strong(unset, &context_of(chosen));
  }
  return device(*state.preferred);
}

}  // namespace perch
