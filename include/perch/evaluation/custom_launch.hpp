/// \file
/// A call of the user's own kernel as a statement: its containers migrate and are ordered like any.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/device/argument.hpp>
#include <perch/backend/operations/custom_source.hpp>
#include <perch/evaluation/tensor.hpp>

#include <memory>
#include <vector>

namespace perch::detail {

struct custom_argument {
  passed_kind kind;
  const tensor* container = nullptr;
  bool written = false;
  argument value = {};
};

PERCH_DECL void launch_custom(const std::shared_ptr<const custom_source>& source,
                              const nd_range& range, const std::vector<custom_argument>& arguments);

}  // namespace perch::detail
