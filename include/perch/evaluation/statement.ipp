/// \file
/// The bodies of `statement.hpp`.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/evaluation/statement.hpp>

namespace perch::detail {

statement::statement() = default;
statement::statement(const statement& other) = default;
statement::statement(statement&& other) noexcept = default;
statement& statement::operator=(statement&& other) noexcept = default;
statement::~statement() = default;

device_context& statement::leftmost_device() const {
  for (const int least_rank : {1, 0}) {
    for (const node& each : nodes()) {
      const procedure* const steps = each.op->as_procedure();
      if ((each.source != nullptr || steps != nullptr) && each.rank >= least_rank) {
        return steps != nullptr ? steps->home() : each.source->owner();
      }
    }
  }
  return context_of(default_device());
}

void statement::check_targets() const {
  for (const assignment& each : assignments) {
    const node& value = (*this)[each.root];
    if (value.type != each.target->type.element) {
      fail<error>({"cannot assign elements of type ", facts(value.type).name, " to ",
                   facts(each.target->type.element).name});
    }
    if (each.indices) {
      const node& indices = (*this)[*each.indices];
      if (definite(value).at.rows != indices.at.rows) {
        fail<shape_error>({"cannot scatter ", value.shape(), " by ", indices.at.rows, " indices"});
      }
      if (value.at.cols != each.target->at.cols) {
        fail<shape_error>(
            {"cannot scatter the rows of ", value.shape(), " to ", each.target->shape()});
      }
    } else if (!fits(value, *each.target)) {
      fail<shape_error>({"cannot assign ", value.shape(), " to ", each.target->shape()});
    }
  }
}

bool statement::fits(const node& value, const tensor& target) {
  window shape = value.at;
  return value.rank == target.type.rank && unify(shape, target.at);
}

}  // namespace perch::detail
