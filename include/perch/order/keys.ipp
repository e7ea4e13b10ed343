/// \file
/// The bodies of `keys.hpp`.
#pragma once

#include <perch/backend/operations/map/function.hpp>
#include <perch/backend/operations/sort/operation.hpp>
#include <perch/evaluation/evaluate.hpp>
#include <perch/order/keys.hpp>

#include <cstddef>

namespace perch::detail {

sorted_keys sort_keys(const tensor& keys, std::size_t bits, element_type position_type) {
  device_context& device = keys.device();
  sorted_keys made{allocate_tensor(device, keys.type, keys.at.rows, 1),
                   allocate_tensor(device, {position_type, 1}, keys.at.rows, 1)};
  const sort_family& order = sort_of_low_bits(bits);
  statement work;
  const node_index unsorted = work.add(keys);
  const node_index values = work.add({&order.values, keys.type.element, 1}, {unsorted});
  const node_index origins = work.add({&order.origins, element_type::u64, 1}, {unsorted});
  const node_index positions = work.add({&functions::convert, position_type, 1}, {origins});
  work.assignments = {{&made.keys, values},
                      {.target = &made.positions, .root = positions, .is_by_product = true}};
  evaluate_pair(work);
  return made;
}

}  // namespace perch::detail
