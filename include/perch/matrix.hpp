/// \file
/// `perch::matrix`.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/container/container.hpp>
#include <perch/container/lists.hpp>
#include <perch/container/memory_types.hpp>
#include <perch/device.hpp>
#include <perch/evaluation/buffer_access.hpp>

#include <concepts>
#include <cstddef>
#include <initializer_list>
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

  /// The rows in braces, as in `matrix<float> A{{1, 2}, {3, 4}}`, whatever the layout.
  matrix(std::initializer_list<detail::list_of<T>> rows, perch::device place = default_device()) {
    adopt_elements(*this,
                   detail::listed_tensor(rows.begin(), rows.size(), base::type, context_of(place)));
  }

  /// ViennaCL's form of `wrap`.
  matrix(T* host, memory_types kind, std::size_t rows, std::size_t cols)
      : matrix(wrap({host, rows * cols}, rows, cols, detail::device_with(kind))) {}

  /// ViennaCL's form of `wrap` for a buffer.
  template <std::same_as<cl_mem> Buffer>
  matrix(Buffer buffer, std::size_t rows, std::size_t cols, perch::device place = default_device())
      : matrix(wrap(buffer, rows, cols, place)) {}

  /// A sparse matrix or expression, on its device.
  template <detail::has_dense_form X>
  matrix(const X& sparse) : base(to_dense(sparse)) {}

  /// The same on `place`.
  template <detail::has_dense_form X>
  matrix(const X& sparse, perch::device place) : base(to_dense(sparse), place) {}

  /// A matrix over the application's own elements, in `Layout`. See `vector::wrap`.
  [[nodiscard]] static matrix wrap(std::span<T> host, std::size_t rows, std::size_t cols,
                                   perch::device place = default_device()) {
    matrix wrapper;
    detail::wrap(wrapper.owned_, wrapper.tensor_, host.data(), host.size(), rows, cols,
                 context_of(place));
    return wrapper;
  }

  /// A matrix over the start of the application's own buffer, in `Layout`. See `vector::wrap`.
  [[nodiscard]] static matrix wrap(const detail::buffer_handle& buffer, std::size_t rows,
                                   std::size_t cols, perch::device place) {
    matrix wrapper;
    detail::wrap_buffer(wrapper.owned_, wrapper.tensor_, buffer.handle, rows, cols,
                        context_of(place));
    return wrapper;
  }

  /// Evaluates `source` on this matrix's device, and returns without waiting for it.
  template <operand X>
  matrix& operator=(const X& source) {
    this->assign(source);
    return *this;
  }

  /// The same for a sparse matrix or expression.
  template <detail::has_dense_form X>
  matrix& operator=(const X& sparse) {
    this->assign(to_dense(sparse));
    return *this;
  }

  /// Takes the rows in braces, and keeps its device. Empty braces unbind it.
  matrix& operator=(std::initializer_list<detail::list_of<T>> rows) {
    if (rows.size() == 0) {
      return *this = matrix();
    }
    this->assign(matrix(rows, this->device()));
    return *this;
  }

  /// \cond
  template <detail::host_data X>
  matrix& operator=(const X& /*host*/) {
    detail::refuse_host_assignment<X>();
    return *this;
  }
  /// \endcond

  /// New elements are zero, and so are all unless `preserve` is set.
  void resize(std::size_t rows, std::size_t cols, bool preserve = true) {
    this->owned_.resize(this->tensor_, rows, cols, preserve);
  }

  /// \name The same as `size()`, `size1()` and `size2()`, since there is no padding
  /// \{
  [[nodiscard]] std::size_t internal_size() const noexcept { return this->size(); }
  [[nodiscard]] std::size_t internal_size1() const noexcept { return this->size1(); }
  [[nodiscard]] std::size_t internal_size2() const noexcept { return this->size2(); }
  /// \}

  element_reference<T> operator()(std::size_t i, std::size_t j) { return this->element_at(i, j); }
  T operator()(std::size_t i, std::size_t j) const { return this->element_at(i, j); }

  /// \cond
  template <class Index>
  T* operator[](Index /*i*/) const {
    static_assert(detail::mistaken<Index>,
                  "perch: write A(i, j) for an element, row(A, i) for a row");
    return nullptr;
  }
  /// \endcond
};

template <element T, layout Layout>
void swap(matrix<T, Layout>& a, matrix<T, Layout>& b) noexcept {
  a.swap(b);
}

}  // namespace perch

#include <perch/backend/restore_macros.hpp>
