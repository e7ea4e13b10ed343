/// \file
/// The bodies of `ownership.hpp`.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/evaluation/ownership.hpp>
#include <perch/evaluation/scope.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

namespace perch::detail {

void fill_with_zeros(const tensor& target) {
  statement work;
  const node_index zero =
      work.add(literal{&operations::constant, target.type.element, 0, {0, 1, 1}});
  work.assignments.push_back({&target, zero});
  refuse_if_forked();
  launch_assignment(work);
}

tensor zeros(device_context& device, tensor_type type, std::size_t rows, std::size_t cols) {
  tensor made = allocate_tensor(device, type, rows, cols);
  fill_with_zeros(made);
  return made;
}

void assign_elements(const tensor& target, statement& work) {
  work.assignments.push_back({&target, work.root()});
  evaluate(work);
}

/// Tells recordings that a container is about to take `next` in place of its storage.
inline void before_replacing(ownership& owner, tensor& own, const tensor& next) noexcept {
  scope* const open = this_scope();
  if (open != nullptr && open->is_recording()) {
    open->note_change(owner, own);
  } else if (own.data && !this_process().forked) {
    own.data->hand_over(own.at == next.at ? next.data : nullptr);
  }
}

ownership::~ownership() {
  if (scope* const open = this_scope()) {
    open->note_destruction(*this);
  }
}

void ownership::swap(tensor& own, ownership& other, tensor& others) noexcept {
  if (scope* const open = this_scope()) {
    open->note_change(*this, own);
    open->note_change(other, others);
  }
  std::swap(own, others);
  std::swap(has_shape, other.has_shape);
  std::swap(borrowed, other.borrowed);
  std::swap(borrowed_buffer, other.borrowed_buffer);
}

void ownership::move(tensor& own, ownership& other, tensor& others) noexcept {
  if (this == &other) {
    return;
  }
  before_replacing(*this, own, others);
  tensor old_elements{nullptr, no_elements(own.type), own.type};
  ownership old;
  old.swap(old_elements, *this, own);
  swap(own, other, others);
}

device_context* ownership::device_of(const tensor& own) {
  return own.data ? &own.data->owner() : nullptr;
}

void ownership::take(tensor& own, tensor fresh) {
  before_replacing(*this, own, fresh);
  own = std::move(fresh);
  has_shape = true;
}

void ownership::bind(tensor& own, device_context& device) {
  require_support(device, own.type.element);
  take(own, {allocate_storage(device, 0), no_elements(own.type), own.type});
  has_shape = false;
}

void ownership::assign(tensor& own, statement& work) {
  if (has_shape) {
    assign_elements(own, work);
  } else {
    take(own, evaluate_new(work, device_of(own), own.type.column_major));
  }
}

void ownership::copy(tensor& own, const tensor& from, bool from_has_shape) {
  if (has_shape && from_has_shape && own.at.rows == from.at.rows && own.at.cols == from.at.cols) {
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

void ownership::resize(tensor& own, std::size_t rows, std::size_t cols, bool preserve) {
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

void ownership::migrate(tensor& own, device_context& device) {
  refuse_if_forked();
  require_support(device, own.type.element);
  if (own.data) {
    own.data->migrate(device);
  } else {
    bind(own, device);
  }
}

void ownership::refuse_to_reshape_borrowed(const tensor& own) const {
  if (borrowed || borrowed_buffer) {
    fail<shape_error>({"cannot reshape ", own.shape(), " that wraps the application's memory"});
  }
}

}  // namespace perch::detail
