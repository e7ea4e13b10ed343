/// \file
/// `perch::vector`.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/container/container.hpp>
#include <perch/container/iterator.hpp>
#include <perch/container/lists.hpp>
#include <perch/container/memory_types.hpp>
#include <perch/device.hpp>
#include <perch/evaluation/buffer_access.hpp>

#include <concepts>
#include <cstddef>
#include <span>

namespace perch {

/// A dense vector that a device owns.
template <element T>
class vector : public detail::container<T, 1, row_major> {
  using base = detail::container<T, 1, row_major>;

 public:
  using iterator = vector_iterator<T>;
  using const_iterator = vector_iterator<const T>;

  using base::base;
  vector() = default;

  /// `size` zeros.
  explicit vector(std::size_t size, perch::device place = default_device())
      : base(size, 1, place) {}

  /// The numbers in braces, as in `vector<float> x{1, 2.5, 3}`. One integer alone is a size.
  vector(detail::list_of<T> numbers, perch::device place = default_device()) {
    const bool is_size = numbers.size() == 1 && numbers.begin()->is_whole();
    detail::device_context& owner = context_of(place);
    adopt_elements(*this, is_size ? detail::zeros(owner, base::type, numbers.begin()->as_size(), 1)
                                  : detail::listed_tensor(&numbers, 1, base::type, owner));
  }

  /// ViennaCL's form of `wrap`.
  vector(T* host, memory_types kind, std::size_t size)
      : vector(wrap({host, size}, detail::device_with(kind))) {}

  /// ViennaCL's form of `wrap` for a buffer.
  template <std::same_as<cl_mem> Buffer>
  vector(Buffer buffer, std::size_t size, perch::device place = default_device())
      : vector(wrap(buffer, size, place)) {}

  /// A vector over the application's own elements, without a copy where `place` uses the host's
  /// memory. While it lives, touch them only through `map_read` and `map_write`. Its destructor
  /// waits, and leaves the final values in them.
  [[nodiscard]] static vector wrap(std::span<T> host, perch::device place = default_device()) {
    vector wrapper;
    detail::wrap(wrapper.owned_, wrapper.tensor_, host.data(), host.size(), host.size(), 1,
                 context_of(place));
    return wrapper;
  }

  /// A vector over the start of the application's own buffer, without a copy. The buffer is of the
  /// context of `place`, and commands on its queue so far count as earlier statements. While the
  /// vector lives, touch the buffer only through `lend_read` and `lend_write`. Its destructor
  /// waits.
  [[nodiscard]] static vector wrap(const detail::buffer_handle& buffer, std::size_t size,
                                   perch::device place) {
    vector wrapper;
    detail::wrap_buffer(wrapper.owned_, wrapper.tensor_, buffer.handle, size, 1, context_of(place));
    return wrapper;
  }

  /// Evaluates `source` on this vector's device, and returns without waiting for it.
  template <operand X>
  vector& operator=(const X& source) {
    this->assign(source);
    return *this;
  }

  /// Takes the numbers in braces, even one alone, and keeps its device. Empty braces unbind it.
  vector& operator=(detail::list_of<T> numbers) {
    if (numbers.size() == 0) {
      return *this = vector();
    }
    const detail::tensor listed =
        detail::listed_tensor(&numbers, 1, base::type, this->tensor_.device());
    this->owned_.copy(this->tensor_, listed, true);
    return *this;
  }

  /// \cond
  template <detail::host_data X>
  vector& operator=(const X& /*host*/) {
    detail::refuse_host_assignment<X>();
    return *this;
  }
  /// \endcond

  /// New elements are zero, and so are all unless `preserve` is set.
  void resize(std::size_t size, bool preserve = true) {
    this->owned_.resize(this->tensor_, size, 1, preserve);
  }

  /// The same as `size()`, since there is no padding.
  [[nodiscard]] std::size_t internal_size() const noexcept { return this->size(); }

  element_reference<T> operator()(std::size_t i) { return this->element_at(i, 0); }
  element_reference<T> operator[](std::size_t i) { return this->element_at(i, 0); }
  T operator()(std::size_t i) const { return this->element_at(i, 0); }
  T operator[](std::size_t i) const { return this->element_at(i, 0); }

  [[nodiscard]] iterator begin() { return {this->tensor_, 0}; }
  [[nodiscard]] iterator end() { return {this->tensor_, this->size()}; }
  [[nodiscard]] const_iterator begin() const { return {this->tensor_, 0}; }
  [[nodiscard]] const_iterator end() const { return {this->tensor_, this->size()}; }
};

template <element T>
void swap(vector<T>& a, vector<T>& b) noexcept {
  a.swap(b);
}

}  // namespace perch

#include <perch/backend/restore_macros.hpp>
