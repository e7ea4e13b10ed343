/// \file
/// ViennaCL's list of vectors, whose length is known only at run time.
#pragma once

#include <perch/reductions.hpp>
#include <perch/vector.hpp>
#include <perch/view.hpp>

#include <cstddef>
#include <tuple>
#include <vector>

namespace perch {

/// Some vectors or views for `inner_prod`. It shares their storage, as an expression does.
template <element T>
class vector_tuple {
 public:
  template <stored_operand... Vectors>
    requires(sizeof...(Vectors) >= 2)
  vector_tuple(Vectors&&... vectors) {
    (add(vectors), ...);
  }

  template <stored_operand Vector>
  vector_tuple(const std::vector<Vector*>& vectors) {
    for (Vector* const each : vectors) {
      add(*each);
    }
  }

  /// From `tie` of vectors or views, which it can only read.
  template <vector_operand... Tied>
  vector_tuple(const std::tuple<Tied...>& tied) {
    std::apply(
        [&](const Tied&... each) {
          (add(vector_view<const T>(detail::leaf_of(each.tree()))), ...);
        },
        tied);
  }

  /// The number of vectors if all can be written, and else zero.
  [[nodiscard]] std::size_t size() const { return is_writable_ ? const_size() : 0; }
  [[nodiscard]] std::size_t const_size() const { return vectors_.size(); }

  [[nodiscard]] vector_view<T> at(std::size_t index) const {
    return vector_view<T>(checked(index, size()));
  }
  [[nodiscard]] vector_view<const T> const_at(std::size_t index) const {
    return vector_view<const T>(checked(index, const_size()));
  }

 private:
  template <class Vector>
  void add(Vector&& x) {
    vectors_.push_back(tensor_of(vector_view<const T>(x)));
    is_writable_ = is_writable_ && writable_operand<Vector>;
  }

  [[nodiscard]] const detail::tensor& checked(std::size_t index, std::size_t count) const {
    if (index >= count) {
      detail::fail<shape_error>(
          {"index ", index, " is out of range for ", count, " vectors of a vector_tuple"});
    }
    return vectors_[index];
  }

  std::vector<detail::tensor> vectors_;
  bool is_writable_ = true;
};

inline namespace linalg {

/// The inner products of `x` with each of the vectors, on the device of `x`.
template <vector_operand X, element T>
[[nodiscard]] vector<T> inner_prod(const X& x, const vector_tuple<T>& ys) {
  vector<T> products(ys.const_size(), detail::home_of(x));
  std::size_t i = 0;
  for (; i + 4 <= products.size(); i += 4) {
    project(products, range(i, i + 4)) = inner_prod(
        x, perch::tie(ys.const_at(i), ys.const_at(i + 1), ys.const_at(i + 2), ys.const_at(i + 3)));
  }
  for (; i < products.size(); ++i) {
    project(products, range(i, i + 1)) = inner_prod(x, perch::tie(ys.const_at(i)));
  }
  return products;
}

}  // namespace linalg
}  // namespace perch
