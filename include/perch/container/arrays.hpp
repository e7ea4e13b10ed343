/// \file
/// The plain arrays in which algorithms keep their own data, to and from the host.
#pragma once

#include <perch/device.hpp>
#include <perch/evaluation/host_copy.hpp>
#include <perch/evaluation/tensor.hpp>
#include <perch/expression/concepts.hpp>

#include <cstddef>
#include <vector>

namespace perch::detail {

/// Elements of unspecified value.
template <element T>
tensor new_array(std::size_t size, device place) {
  return allocate_tensor(context_of(place), {type_of<T>, 1}, size, 1);
}

template <element T>
tensor uploaded(const std::vector<T>& host, device_context& owner) {
  tensor made = new_array<T>(host.size(), device(owner));
  copy_from_host(host.data(), made);
  return made;
}

template <element T>
tensor uploaded(const std::vector<T>& host, device place) {
  return uploaded(host, context_of(place));
}

template <element T>
std::vector<T> downloaded(const tensor& array) {
  std::vector<T> host(array.at.size());
  copy_to_host(array, host.data());
  return host;
}

}  // namespace perch::detail
