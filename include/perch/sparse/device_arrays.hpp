/// \file
/// The arrays from which sparse matrices are made, and calls of kernels on them.
#pragma once

#include <perch/backend/operations/map/gather.hpp>
#include <perch/backend/operations/sparse/routines.hpp>
#include <perch/container/arrays.hpp>
#include <perch/container/slice.hpp>
#include <perch/evaluation/launch.hpp>
#include <perch/expression/procedure.hpp>
#include <perch/sparse/csr_arrays.hpp>
#include <perch/vector.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace perch::detail {

inline tensor no_indices() { return {nullptr, {0, 0, 1, 1, 1}, {element_type::u32, 1}}; }

inline tensor new_indices(std::size_t size, device place) {
  return new_array<std::uint32_t>(size, place);
}

template <element T>
vector<T> as_vector(tensor fresh) {
  vector<T> made;
  adopt_elements(made, std::move(fresh));
  return made;
}

/// An array as an operand.
template <element T = std::uint32_t>
auto as_operand(const tensor& array) {
  return as_expression<T, 1>(leaf_tree(array));
}

/// The elements of `array` at `positions`, which are known to be in range.
template <vector_operand X, vector_operand Positions>
auto picked(const X& array, const Positions& positions) {
  return make_node<value_of<X>, 1>({&operations::unchecked_gather}, array, positions);
}

/// Indices in another width, which is known to hold them.
template <sparse_index To, sparse_index From>
std::vector<To> converted(const std::vector<From>& indices) {
  std::vector<To> result(indices.size());
  for (std::size_t k = 0; k < indices.size(); ++k) {
    result[k] = static_cast<To>(indices[k]);
  }
  return result;
}

template <sparse_index Index>
std::vector<Index> downloaded_indices(const tensor& array) {
  using other = std::conditional_t<sizeof(Index) == 4, std::uint64_t, std::uint32_t>;
  return array.type.element == type_of<Index> ? downloaded<Index>(array)
                                              : converted<Index>(downloaded<other>(array));
}

/// Marks an array that a kernel writes. It is on the kernel's device, and nothing else knows of it.
struct output {
  const tensor& array;
};

/// The kernels of one program, on one device.
class routines {
 public:
  routines(device place, const routine_program& program)
      : device_(context_of(place)), program_(program) {}

  [[nodiscard]] const capabilities& can() const { return device_.link.can; }

  /// Enqueues a kernel. It takes whole arrays, with a null pointer for one without storage, sizes
  /// as `ulong`, and floats.
  template <class... Arguments>
  void run(std::string_view name, const grid& over, const Arguments&... arguments) const {
    if (over.groups != 0) {
      batch out(device_);
      launch call = program_.call(device_, name, over);
      (pass(call, out, arguments), ...);
      out.add(std::move(call));
      submit(out, {});
    }
  }

  /// The same for a kernel that is `FOR_EACH` over its first argument.
  template <class... Arguments>
  void for_each(std::string_view name, std::size_t count, const Arguments&... arguments) const {
    run(name, grid_for(count, can()), count, arguments...);
  }

 private:
  template <class Number>
    requires std::same_as<Number, std::size_t> || std::same_as<Number, float>
  static void pass(launch& call, batch& /*out*/, Number number) {
    call.pass(std::conditional_t<std::integral<Number>, cl_ulong, float>{number});
  }

  void pass(launch& call, batch& out, const tensor& array, access mode = access::read) const {
    if (array.data) {
      out.slots.push_back(array.data->read_on(device_, array.data->whole()).held);
      call.pass_buffer(out.slots.back()->memory, mode);
    } else {
      call.pass(cl_mem{});
    }
  }

  void pass(launch& call, batch& out, const output& written) const {
    pass(call, out, written.array, access::update);
  }

  device_context& device_;
  routine_program program_;
};

}  // namespace perch::detail
