/// \file
/// A graph of values, and where they go.
#pragma once

#include <perch/backend/operations/job.hpp>
#include <perch/backend/sequence.hpp>
#include <perch/evaluation/graph.hpp>
#include <perch/evaluation/procedure.hpp>
#include <perch/evaluation/tensor.hpp>

#include <optional>

namespace perch::detail {

struct assignment {
  const tensor* target;
  node_index root;
  std::optional<node_index> indices = {};  ///< For a scatter: where in the target each value goes.
  triangle changed = triangle::both;       ///< Outside it, the value is promised to be the old one.
  /// If set, the target is a scalar that nothing here reads, and gets the sum of the values. Such
  /// assignments follow one to a vector, and where they load that vector they see its new value.
  job_launcher summed_by = nullptr;
  index_check checks_indices = nullptr;  ///< For a scatter.
};

struct statement : graph {
  sequence<assignment> assignments;  ///< Made together: each reads what was there before.

  /// The device of the leftmost vector or matrix, or else of a scalar, or else the default one.
  [[nodiscard]] device_context& leftmost_device() const {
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

  /// Refuses values that do not fit their targets. The graph has been validated.
  void check_targets() const {
    for (const assignment& each : assignments) {
      const node& value = (*this)[each.root];
      if (value.type != each.target->type.element) {
        fail<error>({"cannot assign elements of type ", facts(value.type).name, " to ",
                     facts(each.target->type.element).name});
      }
      if (each.indices) {
        const node& indices = (*this)[*each.indices];
        if (value.at.rows != indices.at.rows) {
          fail<shape_error>(
              {"cannot scatter ", value.shape(), " by ", indices.at.rows, " indices"});
        }
      } else if (each.summed_by == nullptr && !fits(value, *each.target)) {
        fail<shape_error>({"cannot assign ", value.shape(), " to ", each.target->shape()});
      }
    }
  }

 private:
  static bool fits(const node& value, const tensor& target) {
    window shape = value.at;
    return value.rank == target.type.rank && unify(shape, target.at);
  }
};

}  // namespace perch::detail
