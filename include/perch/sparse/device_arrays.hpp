/// \file
/// The arrays from which sparse matrices are made, and calls of kernels on them.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/map/gather.hpp>
#include <perch/backend/operations/sparse/call.hpp>
#include <perch/container/arrays.hpp>
#include <perch/container/slice.hpp>
#include <perch/expression/procedure.hpp>
#include <perch/sparse/csr_arrays.hpp>
#include <perch/vector.hpp>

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

/// Sets the elements of `target` at `positions`, which are known to be in range, to the value of a
/// statement's node.
PERCH_DECL void scatter_node(statement& work, node_index values, node_index positions,
                             const tensor& target);

template <vector_operand X, vector_operand Positions>
void scatter_unchecked(const X& values, const Positions& positions, const tensor& target) {
  statement work;
  const node_index root = lower_operand(values, work);
  scatter_node(work, root, lower_operand(positions, work), target);
}

/// Indices in another width, which is known to hold them.
template <sparse_index To, sparse_index From>
std::vector<To> converted(const std::vector<From>& indices) {
  return {indices.begin(), indices.end()};
}

template <sparse_index Index>
std::vector<Index> downloaded_indices(const tensor& array) {
  using other = std::conditional_t<sizeof(Index) == 4, std::uint64_t, std::uint32_t>;
  return array.type.element == type_of<Index> ? downloaded<Index>(array)
                                              : converted<Index>(downloaded<other>(array));
}

/// `count` elements of an array, from `first` on.
inline tensor part_of(const tensor& array, std::size_t first, std::size_t count) {
  return part_of(array, range(first, first + count), range(0, 1));
}

/// The sum of the indices before each one, on their device.
PERCH_DECL tensor sums_before(const tensor& counts);

/// Marks an array that a kernel writes. It is on the kernel's device, and nothing else knows of it.
struct output {
  const tensor& array;
};

/// Calls the kernels of a family on whole arrays, which it first brings to their device.
class sparse_kernels {
 public:
  sparse_kernels(device place, const kernel_family& family, element_type type = element_type::f32)
      : program_{context_of(place), family, type} {}

  [[nodiscard]] capabilities can() const { return capabilities_for(program_); }

  /// Enqueues a kernel. It takes whole arrays, with a null pointer for one without storage, sizes
  /// as `ulong`, and floats.
  template <class... Arguments>
  void run(std::string_view name, const grid& over, const Arguments&... arguments) const {
    call_routine(program_, name, over, {passed(arguments)...});
  }

  /// The same for a kernel that is `FOR_EACH` over its first argument.
  template <class... Arguments>
  void for_each(std::string_view name, std::size_t count, const Arguments&... arguments) const {
    run(name, grid_for(count, can()), count, arguments...);
  }

 private:
  using role = routine_argument::role;

  static routine_argument passed(std::size_t size) { return {.is = role::size, .size = size}; }
  static routine_argument passed(float number) { return {.is = role::single, .single = number}; }

  static routine_argument passed(const tensor& array) {
    return {.is = role::input, .array = array.data.get()};
  }

  static routine_argument passed(const output& written) {
    return {.is = role::output, .array = written.array.data.get()};
  }

  routine_program program_;
};

}  // namespace perch::detail
