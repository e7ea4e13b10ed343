/// \file
/// The user's own OpenCL C: element functions, and whole kernels.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/container/container.hpp>
#include <perch/evaluation/custom_launch.hpp>
#include <perch/expression.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace perch {
namespace detail {

template <class Container>
const tensor& shaped_tensor(const Container& x) {
  if (!ownership_of(x).has_shape) {
    fail<shape_error>({"a custom kernel cannot take a container that has no shape yet"});
  }
  return tensor_of(x);
}

template <element T>
constexpr std::string_view opencl_name() {
  constexpr std::array<std::string_view, 14> names{"float", "double", "",      "",      "",
                                                   "",      "char",   "uchar", "short", "ushort",
                                                   "int",   "uint",   "long",  "ulong"};
  return names[static_cast<std::size_t>(type_of<T>)];
}

}  // namespace detail

template <class Signature>
class element_function;

/// A function in OpenCL C that applies to each element, and fuses like a built-in one. `half` and
/// `bfloat16` reach it as `float`, and complex numbers as `float2` or `double2`.
template <element Result, element... Parameters>
  requires(sizeof...(Parameters) >= 1 && sizeof...(Parameters) <= detail::most_arguments)
class element_function<Result(Parameters...)> {
 public:
  /// \param name Which function of `source` to call.
  /// \param source It is compiled by the first statement that uses it, which throws `build_error`
  ///   for a mistake.
  element_function(std::string_view name, std::string_view source)
      : function_(std::make_shared<detail::user_function>(name, source, sizeof...(Parameters))) {}

  template <class... Xs>
    requires element_arguments<Xs...> && (sizeof...(Xs) == sizeof...(Parameters))
  [[nodiscard]] auto operator()(const Xs&... arguments) const {
    return detail::make_call<Result>(detail::owning_callee({function_, &function_->described}),
                                     detail::as_argument<Parameters>(arguments)...);
  }

 private:
  std::shared_ptr<const detail::user_function> function_;
};

/// The work-items of a kernel launch, in up to three dimensions.
struct work_size {
  std::vector<std::size_t> global;
  std::vector<std::size_t> local = {};  ///< Empty leaves the size of a group to the driver.
};

/// An argument for a `local` pointer.
struct local_memory {
  std::size_t bytes;
};

namespace detail {

template <element T>
struct written_container {
  const tensor* elements;
};

template <element T, int Rank, layout Layout>
custom_argument to_argument(const container<T, Rank, Layout>& x) {
  return {{CL_KERNEL_ARG_ADDRESS_GLOBAL, opencl_name<T>()}, &shaped_tensor(x)};
}

template <element T>
custom_argument to_argument(const written_container<T>& x) {
  return {{CL_KERNEL_ARG_ADDRESS_GLOBAL, opencl_name<T>()}, x.elements, true};
}

inline custom_argument to_argument(const local_memory& wanted) {
  return {{CL_KERNEL_ARG_ADDRESS_LOCAL, {}}, nullptr, false, {wanted.bytes, true}};
}

template <element T>
custom_argument to_argument(const T& value) {
  custom_argument passed{
      {CL_KERNEL_ARG_ADDRESS_PRIVATE, opencl_name<T>()}, nullptr, false, {sizeof value}};
  std::memcpy(passed.value.bytes.data(), &value, sizeof value);
  return passed;
}

template <class X>
inline constexpr bool is_written = false;

template <class T>
inline constexpr bool is_written<written_container<T>> = true;

inline nd_range grid_of(const work_size& size) {
  const std::size_t dimensions = size.global.size();
  if (dimensions < 1 || dimensions > 3 ||
      (!size.local.empty() && size.local.size() != dimensions)) {
    fail<shape_error>({"a work size needs 1 to 3 global extents, and as many local ones or none"});
  }
  nd_range grid;
  grid.dimensions = static_cast<cl_uint>(dimensions);
  std::copy(size.global.begin(), size.global.end(), grid.work_items.begin());
  std::copy(size.local.begin(), size.local.end(), grid.group_size.begin());
  return grid;
}

/// A whole container, `writes` of one, a number, or `local_memory`.
template <class X>
concept kernel_argument = requires(const X& x) { detail::to_argument(x); };

}  // namespace detail

/// Marks an argument of a `custom_kernel` as one that it writes, and may also read.
template <element T, int Rank, layout Layout>
[[nodiscard]] detail::written_container<T> writes(detail::container<T, Rank, Layout>& x) {
  return {&detail::shaped_tensor(x)};
}

/// A kernel in OpenCL C that is launched on containers. It is built for each device on first use,
/// and any number of threads may call it.
class custom_kernel {
 public:
  /// \param name Which kernel of `source` to launch.
  /// \param source A whole OpenCL program.
  custom_kernel(std::string name, std::string source)
      : source_(std::make_shared<const detail::custom_source>(
            detail::custom_source{std::move(name), std::move(source)})) {
    detail::require_identifier(source_->name);
  }

  /// Enqueues the kernel on the device of the containers that it `writes`, after migrating those
  /// that it only reads. A container is a `global` pointer to its elements, without padding.
  template <detail::kernel_argument... Xs>
  void operator()(const work_size& size, const Xs&... arguments) const {
    static_assert((detail::is_written<Xs> || ...),
                  "perch: mark the kernel's output with writes(x); its device runs the kernel");
    detail::launch_custom(source_, detail::grid_of(size), {detail::to_argument(arguments)...});
  }

  /// The same with `count` work-items in one dimension.
  template <detail::kernel_argument... Xs>
  void operator()(std::size_t count, const Xs&... arguments) const {
    (*this)(work_size{.global = {count}}, arguments...);
  }

 private:
  std::shared_ptr<const detail::custom_source> source_;
};

}  // namespace perch

#include <perch/backend/restore_macros.hpp>
