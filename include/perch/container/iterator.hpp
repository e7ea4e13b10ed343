/// \file
/// Iterators over a vector, which mark the ends of a `copy`.
#pragma once

#include <perch/container/elements.hpp>
#include <perch/evaluation/tensor.hpp>

#include <compare>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace perch {

/// A position in a vector or a vector view. It can be dereferenced, at the cost of a copy for each
/// element; `perch::copy` moves a whole range at once.
template <class T>
  requires element<std::remove_const_t<T>>
class vector_iterator {
 public:
  using value_type = std::remove_const_t<T>;
  using reference =
      std::conditional_t<std::is_const_v<T>, value_type, element_reference<value_type>>;
  using pointer = void;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  vector_iterator() = default;

  /// \cond
  vector_iterator(detail::tensor whole, std::size_t index)
      : whole_(std::move(whole)), index_(index) {}
  friend std::pair<const detail::tensor&, std::size_t> position_of(const vector_iterator& self) {
    return {self.whole_, self.index_};
  }
  /// \endcond

  operator vector_iterator<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {whole_, index_};
  }

  reference operator*() const {
    return element_reference<value_type>(detail::element_of(whole_, index_, 0));
  }
  reference operator[](difference_type n) const { return *(*this + n); }

  vector_iterator& operator+=(difference_type n) {
    index_ += static_cast<std::size_t>(n);
    return *this;
  }
  vector_iterator& operator-=(difference_type n) { return *this += -n; }
  vector_iterator& operator++() { return *this += 1; }
  vector_iterator& operator--() { return *this -= 1; }
  vector_iterator operator++(int) { return std::exchange(*this, *this + 1); }
  vector_iterator operator--(int) { return std::exchange(*this, *this - 1); }

  friend vector_iterator operator+(vector_iterator at, difference_type n) { return at += n; }
  friend vector_iterator operator+(difference_type n, vector_iterator at) { return at += n; }
  friend vector_iterator operator-(vector_iterator at, difference_type n) { return at -= n; }
  friend difference_type operator-(const vector_iterator& a, const vector_iterator& b) {
    return static_cast<difference_type>(a.index_ - b.index_);
  }
  friend bool operator==(const vector_iterator& a, const vector_iterator& b) {
    return a.index_ == b.index_;
  }
  friend std::strong_ordering operator<=>(const vector_iterator& a, const vector_iterator& b) {
    return a.index_ <=> b.index_;
  }

 private:
  detail::tensor whole_{detail::tensor_type{}};
  std::size_t index_ = 0;
};

}  // namespace perch
