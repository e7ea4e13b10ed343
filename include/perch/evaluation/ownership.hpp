/// \file
/// The rules by which a container takes a shape and a device, whatever its type.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/evaluation/evaluate.hpp>
#include <perch/evaluation/host_copy.hpp>
#include <perch/evaluation/statement.hpp>
#include <perch/evaluation/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

namespace perch::detail {

class borrowed_array;
class borrowed_buffer;

/// Brings the application's memory up to date for the last time, and bars later uses of its
/// wrapper.
template <class Borrowed>
void end_borrowing(storage& wrapper, Borrowed& memory) {
  const storage::hold last(wrapper, storage::intent::transfer_in);
  wrapper.expose(storage::exposure::expired);
  memory.refresh(last.home());
  last.invalidate_copies();
}

inline void fill_with_zeros(const tensor& target) {
  statement work;
  const node_index zero =
      work.add(literal{&operations::constant, target.type.element, 0, {0, 1, 1}});
  work.assignments.push_back({&target, zero});
  refuse_if_forked();
  launch_assignment(work);
}

inline tensor zeros(device_context& device, tensor_type type, std::size_t rows, std::size_t cols) {
  tensor made = allocate_tensor(device, type, rows, cols);
  fill_with_zeros(made);
  return made;
}

/// Assigns the last node of a statement to existing elements.
inline void assign_elements(const tensor& target, statement& work) {
  work.assignments.push_back({&target, work.root()});
  evaluate(work);
}

/// What a container has beyond its elements. It is unbound without storage, and has a device but
/// no shape yet if its storage is a placeholder.
struct ownership {
  bool has_shape = false;
  std::shared_ptr<borrowed_array> borrowed;  ///< The application's array, if one is wrapped.
  std::shared_ptr<detail::borrowed_buffer> borrowed_buffer;  ///< Likewise its OpenCL buffer.

  /// The device that a container keeps when it takes a new shape, or null if it is unbound.
  static device_context* device_of(const tensor& own) {
    return own.data ? &own.data->owner() : nullptr;
  }

  /// The elements of a container that has none.
  static window no_elements(tensor_type type) { return {0, 0, type.rank == 2 ? 0U : 1U, 1, 1}; }

  void take(tensor& own, tensor fresh) {
    own = std::move(fresh);
    has_shape = true;
  }

  void bind(tensor& own, device_context& device) {
    require_support(device, own.type.element);
    own = {allocate_storage(device, 0), no_elements(own.type), own.type};
    has_shape = false;
  }

  void assign(tensor& own, statement& work) {
    if (has_shape) {
      assign_elements(own, work);
    } else {
      take(own, evaluate_new(work, device_of(own), own.type.column_major));
    }
  }

  /// Copies a whole container, and takes its shape.
  void copy(tensor& own, const tensor& from, bool from_has_shape) {
    if (has_shape && from_has_shape && own.at.rows == from.at.rows && own.at.cols == from.at.cols) {
      refuse_if_forked();
      copy_elements(from, own);
      return;
    }
    refuse_to_reshape_borrowed(own);
    if (from_has_shape) {
      statement work;
      work.add(from);
      take(own, evaluate_new(work, device_of(own), own.type.column_major));
    } else if (own.data || from.data) {
      bind(own, own.data ? own.device() : from.device());
    }
  }

  /// New elements are zero, and so are all unless `preserve` is set.
  void resize(tensor& own, std::size_t rows, std::size_t cols, bool preserve) {
    if (has_shape && own.at.rows == rows && own.at.cols == cols) {
      if (!preserve) {
        fill_with_zeros(own);
      }
      return;
    }
    refuse_to_reshape_borrowed(own);
    tensor resized = zeros(own.device(), own.type, rows, cols);
    if (preserve) {
      const auto corner = [&](tensor whole) {
        whole.at.rows = std::min(rows, own.at.rows);
        whole.at.cols = std::min(cols, own.at.cols);
        return whole;
      };
      copy_elements(corner(own), corner(resized));
    }
    take(own, std::move(resized));
  }

  void migrate(tensor& own, device_context& device) {
    refuse_if_forked();
    require_support(device, own.type.element);
    if (own.data) {
      own.data->migrate(device);
    } else {
      bind(own, device);
    }
  }

  void refuse_to_reshape_borrowed(const tensor& own) const {
    if (borrowed || borrowed_buffer) {
      fail<shape_error>({"cannot reshape ", own.shape(), " that wraps the application's memory"});
    }
  }
};

}  // namespace perch::detail
