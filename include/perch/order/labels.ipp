/// \file
/// The bodies of `labels.hpp`.
#pragma once

#include <perch/evaluation/indices.hpp>
#include <perch/order/labels.hpp>

#include <cstddef>

namespace perch::detail {

void check_labels(const statement& work, node_index labels, std::size_t count) {
  refuse_indices_beyond(work, labels, count, "labels whose count is ");
}

}  // namespace perch::detail
