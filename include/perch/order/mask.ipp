/// \file
/// The bodies of `mask.hpp`.
#pragma once

#include <perch/backend/operations/map/function.hpp>
#include <perch/backend/operations/scan/operation.hpp>
#include <perch/container/elements.hpp>
#include <perch/evaluation/evaluate.hpp>
#include <perch/order/mask.hpp>

#include <cstdint>
#include <utility>

namespace perch::detail {
namespace functions {

inline constexpr function count_bits = cheap("CONVERT(T)(popcount(a))").converting();

}  // namespace functions

packed_mask pack_mask(statement flags, int rank, const window& shape) {
  const node_index root = flags.root();
  flags.validate();
  const node mask = flags[root];
  if (definite(mask).at.rows != shape.rows || (mask.rank == 2 && mask.at.cols != shape.cols)) {
    fail<shape_error>({"cannot select from ", describe_shape(rank, shape.rows, shape.cols),
                       " with ", mask.shape(), " as the mask"});
  }
  flags.add({&operations::pack_mask, element_type::u32, 1}, {root});
  tensor words = evaluate_new(flags, nullptr, false);

  statement counting;
  const node_index counts =
      counting.add({&functions::count_bits, element_type::u64, 1}, {counting.add(words)});
  counting.add({&operations::inclusive_scan, element_type::u64, 1}, {counts});
  tensor ends = evaluate_new(counting, nullptr, false);
  const std::uint64_t count =
      ends.at.empty() ? 0 : read_element<std::uint64_t>(element_of(ends, ends.at.rows - 1, 0));
  return {std::move(words), std::move(ends), count};
}

}  // namespace perch::detail
