/// \file
/// `perch::matrix`.
#pragma once

#include <perch/container/container.hpp>
#include <perch/device.hpp>

#include <cstddef>
#include <span>

namespace perch {

/// A dense matrix that a device owns.
template <element T, layout Layout = row_major>
class matrix : public detail::container<T, 2, Layout> {
  using base = detail::container<T, 2, Layout>;

 public:
  using base::base;
  matrix() = default;

  /// `rows` by `cols` zeros.
  matrix(std::size_t rows, std::size_t cols, perch::device place = default_device())
      : base(rows, cols, place) {}

  /// A matrix over the application's own elements, in `Layout`. See `vector::wrap`.
  [[nodiscard]] static matrix wrap(std::span<T> host, std::size_t rows, std::size_t cols,
                                   perch::device place = default_device()) {
    matrix wrapper;
    detail::wrap(wrapper.owned_, wrapper.tensor_, host.data(), host.size(), rows, cols,
                 context_of(place));
    return wrapper;
  }

  /// Evaluates `source` on this matrix's device, and returns without waiting for it.
  template <operand X>
  matrix& operator=(const X& source) {
    this->assign(source);
    return *this;
  }

  /// New elements are zero, and so are all unless `preserve` is set.
  void resize(std::size_t rows, std::size_t cols, bool preserve = true) {
    this->owned_.resize(this->tensor_, rows, cols, preserve);
  }

  element_reference<T> operator()(std::size_t i, std::size_t j) { return this->element_at(i, j); }
  T operator()(std::size_t i, std::size_t j) const { return this->element_at(i, j); }
};

template <element T, layout Layout>
void swap(matrix<T, Layout>& a, matrix<T, Layout>& b) noexcept {
  a.swap(b);
}

}  // namespace perch
