/// \file
/// Python's handle to a value.
#pragma once

#include <perch/backend/device/discovery.hpp>

#include <optional>
#include <utility>

#include "evaluation.hpp"

namespace perch::python {

/// While one exists, the user can ask for its value, which therefore has a name.
class array {
 public:
  explicit array(value_ptr named) : held_(std::move(named)) {
    if (held_->depends_on_host()) {
      compute(held_);
    }
    ++held_->names;
  }
  array(array&&) noexcept = default;
  array(const array&) = delete;
  array& operator=(const array&) = delete;
  array& operator=(array&&) = delete;

  ~array() {
    if (held_) {
      --held_->names;
    }
  }

  [[nodiscard]] const value_ptr& held() const { return held_; }
  value* operator->() const { return held_.get(); }

 private:
  value_ptr held_;
};

/// Null unless the object is an array.
inline const array* as_array(nb::handle object) {
  static const nb::handle type = nb::type<array>();
  return object.type().is(type) && nb::inst_ready(object) ? nb::inst_ptr<array>(object) : nullptr;
}

inline device_context& place_or_default(std::optional<device> place) {
  return context_of(place ? *place : default_device());
}

}  // namespace perch::python
