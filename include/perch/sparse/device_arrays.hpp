/// \file
/// The arrays from which sparse matrices are made, and calls of kernels on them.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/map/gather.hpp>
#include <perch/backend/operations/sparse/routines.hpp>
#include <perch/container/arrays.hpp>
#include <perch/container/slice.hpp>
#include <perch/expression/procedure.hpp>
#include <perch/sparse/csr_arrays.hpp>
#include <perch/vector.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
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

/// Calls the kernels of a family on whole arrays, which it first brings to their device.
class sparse_kernels {
 public:
  /// \param by_groups Whether a group, rather than a work-item, takes each row of a product.
  sparse_kernels(device place, const kernel_family& family, element_type type = element_type::f32,
                 bool by_groups = false)
      : device_(context_of(place)), family_(family), type_(type), by_groups_(by_groups) {}

  [[nodiscard]] const capabilities& can() const { return device_.link.can; }

  /// Enqueues a kernel. It takes whole arrays, with a null pointer for one without storage, sizes
  /// as `ulong`, and floats.
  template <class... Arguments>
  void run(std::string_view name, const grid& over, const Arguments&... arguments) const {
    if (over.groups != 0) {
      command_list out(device_);
      out.add({family_, type_, 1, {{"BY_GROUPS", by_groups_}}},
              {.kernel = name,
               .groups = over.groups,
               .group_size = over.group_size,
               .parameters = {to_parameter(out, arguments)...},
               .is_short = over.is_short});
      out.submit();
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
  static parameter to_parameter(command_list& /*out*/, Number number) {
    return number;
  }

  static buffer_in to_parameter(command_list& out, const tensor& array,
                                access mode = access::read) {
    if (!array.data) {
      return {std::nullopt, mode};
    }
    return {out.add_slot(array.data->read_on(out.device(), array.data->whole()).held), mode};
  }

  static buffer_in to_parameter(command_list& out, const output& written) {
    return to_parameter(out, written.array, access::update);
  }

  device_context& device_;
  const kernel_family& family_;
  element_type type_;
  bool by_groups_;
};

}  // namespace perch::detail
