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
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perch {

namespace detail {

/// A platform that fails to answer counts as one without devices. The caller holds the process's
/// mutex, since PoCL's first enumeration is not thread-safe.
inline std::vector<cl::Device> installed_hardware() {
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);

  std::vector<cl::Device> hardware;
  for (cl_platform_id platform : platforms) {
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) == CL_SUCCESS) {
      std::vector<cl_device_id> ids(count);
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr);
      for (cl_device_id id : ids) {
        hardware.emplace_back(id);
      }
    }
  }
  return hardware;
}

[[noreturn]] inline void fail_without_device(const std::vector<cl::Device>& hardware) {
  std::string flaws;
  for (const cl::Device& each : hardware) {
    append(flaws, {"; ", device_text(each, CL_DEVICE_NAME), " is unusable, since ", flaw_of(each)});
  }
  cl_uint platforms = 0;
  clGetPlatformIDs(0, nullptr, &platforms);
  fail(platforms == 0 ? platform_not_found : CL_DEVICE_NOT_FOUND,
       {"no OpenCL device was found", hardware.empty() ? "" : " that Perch can use",
        ": install your GPU's OpenCL driver, or PoCL to run on the CPU (on Debian and Ubuntu: apt "
        "install pocl-opencl-icd)",
        flaws});
}

enum class preference : std::uint8_t { discrete_gpu, integrated_gpu, other };

inline preference preference_for(const capabilities& can) {
  if (!can.is_gpu) {
    return preference::other;
  }
  return can.is_integrated ? preference::integrated_gpu : preference::discrete_gpu;
}

std::vector<cl::Device> usable_hardware() {
  const std::vector<cl::Device> hardware = installed_hardware();
  std::vector<cl::Device> usable;
  for (const preference next :
       {preference::discrete_gpu, preference::integrated_gpu, preference::other}) {
    for (const cl::Device& each : hardware) {
      if (flaw_of(each).empty() && preference_for(describe(each)) == next) {
        usable.push_back(each);
      }
    }
  }
  if (usable.empty()) {
    fail_without_device(hardware);
  }
  return usable;
}

inline void discover(process& state) {
  const std::lock_guard lock(state.mutex);
  if (state.discovered != nullptr) {
    return;
  }
  std::vector<device> found;
  for (const cl::Device& each : usable_hardware()) {
    found.emplace_back(open_device(state, {each, {}, {}}, describe(each)));
  }
  state.discovered = new std::vector<device>(std::move(found));
}

inline std::vector<cl::Device> flawed_hardware() {
  refuse_if_forked();
  const std::lock_guard lock(this_process().mutex);
  std::vector<cl::Device> hardware = installed_hardware();
  std::erase_if(hardware, [](const cl::Device& each) { return flaw_of(each).empty(); });
  return hardware;
}

std::vector<device> open_unusable_devices() {
  std::vector<device> opened;
  for (const cl::Device& each : flawed_hardware()) {
    opened.emplace_back(open_device({each, {}, {}}, describe(each)));
  }
  return opened;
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

std::vector<unusable_device> unusable_devices() {
  std::vector<unusable_device> found;
  for (const cl::Device& each : detail::flawed_hardware()) {
    found.push_back(
        {detail::device_text(each, CL_DEVICE_NAME), std::string(detail::flaw_of(each))});
  }
  return found;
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
