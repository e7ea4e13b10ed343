/// \file
/// The base of `vector`, `matrix` and `scalar`: construction, assignment and migration.
#pragma once

#include <perch/container/elements.hpp>
#include <perch/container/mistakes.hpp>
#include <perch/device.hpp>
#include <perch/evaluation/host_access.hpp>
#include <perch/evaluation/ownership.hpp>

#include <concepts>
#include <cstddef>
#include <utility>

namespace perch::detail {

template <element T, int Rank, layout Layout>
class container : public elements<T, Rank, Layout> {
  using base = elements<T, Rank, Layout>;

 public:
  /// Unbound: takes the shape of what is first assigned, and the device of its leftmost container.
  container() noexcept : base(unbound()) {}

  /// On `place`, with the shape of what is first assigned.
  explicit container(perch::device place) : container() {
    owned_.bind(this->tensor_, context_of(place));
  }

  /// The value of `source`, on the device of its leftmost container.
  template <perch::operand X>
    requires(X::rank == Rank)
  container(const X& source) : container() {
    assign(source);
  }

  /// The value of `source`, evaluated on `place`.
  template <perch::operand X>
    requires(X::rank == Rank)
  container(const X& source, perch::device place) : container() {
    statement work = right_side<T, Rank>(source);
    owned_.take(this->tensor_, evaluate_new(work, &context_of(place), base::type.column_major));
  }

  /// A deep copy, on the device of `other`.
  container(const container& other) : container() { assign(other); }

  /// Takes the storage, shape and device of `other`, and leaves it unbound.
  container(container&& other) noexcept : container() { swap(other); }

  /// Takes the elements and shape of `other`, and keeps its own device.
  container& operator=(const container& other) {
    if (this != &other) {
      assign(other);
    }
    return *this;
  }

  container& operator=(container&& other) noexcept {
    owned_.move(this->tensor_, other.owned_, other.tensor_);
    return *this;
  }

  ~container() = default;

  /// Makes `place` the owner. Views and expressions follow.
  void migrate(perch::device place) { owned_.migrate(this->tensor_, context_of(place)); }

  /// ViennaCL's name for `migrate`.
  void switch_memory_context(perch::device place) { migrate(place); }

  /// Sets every element to zero.
  void clear() { fill_with_zeros(this->tensor_); }

  /// Exchanges storage, shape and device. No element moves.
  void swap(container& other) noexcept { owned_.swap(this->tensor_, other.owned_, other.tensor_); }

  /// \cond
  friend const ownership& ownership_of(const container& self) noexcept { return self.owned_; }
  friend void adopt_elements(container& self, tensor fresh) {
    self.owned_.take(self.tensor_, std::move(fresh));
  }
  /// \endcond

 protected:
  container(std::size_t rows, std::size_t cols, perch::device place) : container() {
    owned_.take(this->tensor_, zeros(context_of(place), base::type, rows, cols));
  }

  template <perch::operand X>
  void assign(const X& source) {
    if constexpr (requires { ownership_of(source); } && X::rank == Rank &&
                  std::same_as<value_of<X>, T>) {
      owned_.copy(this->tensor_, tensor_of(source), ownership_of(source).has_shape);
    } else {
      statement work = right_side<T, Rank>(source);
      if constexpr (requires { first_device_of(source); }) {
        if (!this->tensor_.data) {
          owned_.take(this->tensor_,
                      evaluate_new(work, first_device_of(source), base::type.column_major));
          return;
        }
      }
      owned_.assign(this->tensor_, work);
    }
  }

  ownership owned_;

 private:
  static tensor unbound() noexcept {
    return {nullptr, ownership::no_elements(base::type), base::type};
  }
};

}  // namespace perch::detail
