/// \file
/// `perch::scalar`.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/container/container.hpp>
#include <perch/device.hpp>

namespace perch {

/// One number that a device owns. Expressions use it there, with no trip to the host.
template <element T>
class scalar : public detail::container<T, 0, row_major> {
  using base = detail::container<T, 0, row_major>;

 public:
  using base::base;

  /// Unbound. It counts as zero.
  scalar() = default;

  /// Zero, on `place`.
  explicit scalar(perch::device place) : base(1, 1, place) {}

  template <host_number X>
  scalar(const X& value, perch::device place = default_device())
      : base(detail::as_argument<T>(value), place) {}

  template <class X>
    requires operand<X> || host_number<X>
  scalar& operator=(const X& source) {
    this->assign(detail::as_argument<T>(source));
    return *this;
  }

  /// Waits for the value, and copies it to the host.
  operator T() const { return detail::read_element<T>(this->tensor_); }

  /// A `half` or `bfloat16` converts straight to float too.
  operator float() const
    requires(!std::same_as<T, detail::working_of<T>>)
  {
    return this->operator T();
  }
};

template <element T>
void swap(scalar<T>& a, scalar<T>& b) noexcept {
  a.swap(b);
}

}  // namespace perch

#include <perch/backend/restore_macros.hpp>
