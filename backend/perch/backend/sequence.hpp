/// \file
/// The growing array that Perch uses inside.
///
/// Every program that includes Perch compiles its runtime, which keeps some thirty kinds of list.
/// Each `std::vector` of a new type brings about 70 functions to instantiate, and together they
/// would take a third of that time. This brings fewer than ten.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <new>
#include <type_traits>
#include <utility>

namespace perch::detail {

/// The members that it shares with `std::vector` mean the same. `T` must move without throwing.
template <class T>
class sequence {
 public:
  sequence() = default;

  explicit sequence(std::size_t size) : sequence() { resize(size); }
  sequence(std::initializer_list<T> values) : sequence(values.begin(), values.end()) {}
  sequence(const sequence& other) : sequence(other.begin(), other.end()) {}
  sequence(sequence&& other) noexcept { swap(other); }

  sequence& operator=(sequence other) noexcept {
    swap(other);
    return *this;
  }

  ~sequence() {
    shrink(0);
    ::operator delete(static_cast<void*>(data_));
  }

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

  [[nodiscard]] T* begin() noexcept { return data_; }
  [[nodiscard]] T* end() noexcept { return data_ + size_; }
  [[nodiscard]] T& front() noexcept { return data_[0]; }
  [[nodiscard]] T& back() noexcept { return data_[size_ - 1]; }
  T& operator[](std::size_t index) noexcept { return data_[index]; }

  [[nodiscard]] const T* begin() const noexcept { return data_; }
  [[nodiscard]] const T* end() const noexcept { return data_ + size_; }
  [[nodiscard]] const T& front() const noexcept { return data_[0]; }
  const T& operator[](std::size_t index) const noexcept { return data_[index]; }

  T& push_back(T value) {
    if (size_ == capacity_) {
      grow();
    }
    return *new (static_cast<void*>(data_ + size_++)) T(std::move(value));
  }

  void resize(std::size_t size) {
    shrink(size);
    while (size_ < size) {
      push_back(T());
    }
  }

  /// Removes `count` elements from `index` on.
  void erase(std::size_t index, std::size_t count = 1) noexcept {
    for (; index + count < size_; ++index) {
      data_[index] = std::move(data_[index + count]);
    }
    shrink(size_ - count);
  }

  /// Removes an element and returns it.
  T take(std::size_t index) noexcept {
    T taken = std::move(data_[index]);
    erase(index);
    return taken;
  }

  /// The index of the first element that satisfies `wanted`, or else `size()`.
  template <class Predicate>
  [[nodiscard]] std::size_t find(const Predicate& wanted) const {
    std::size_t index = 0;
    while (index < size_ && !wanted(data_[index])) {
      ++index;
    }
    return index;
  }

  template <class Predicate>
  [[nodiscard]] bool any(const Predicate& wanted) const {
    return find(wanted) < size_;
  }

 private:
  sequence(const T* first, const T* last) : sequence() {
    for (; first != last; ++first) {
      push_back(*first);
    }
  }

  void swap(sequence& other) noexcept {
    T* const data = data_;
    data_ = other.data_;
    other.data_ = data;
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  void shrink(std::size_t size) noexcept {
    if constexpr (std::is_trivially_destructible_v<T>) {
      size_ = size < size_ ? size : size_;
    } else {
      destroy_from(size);
    }
  }

  void destroy_from(std::size_t size) noexcept {
    while (size_ > size) {
      data_[--size_].~T();
    }
  }

  /// The first allocation is the largest that `malloc` serves from its fastest lists.
  void grow() {
    constexpr std::size_t element_bytes = sizeof(T);
    constexpr std::size_t first_capacity = element_bytes <= 32    ? 32
                                           : element_bytes < 1024 ? 1024 / element_bytes
                                                                  : 1;
    const std::size_t capacity = capacity_ == 0 ? first_capacity : 2 * capacity_;
    T* const larger = static_cast<T*>(::operator new(capacity * element_bytes));
    for (std::size_t index = 0; index < size_; ++index) {
      new (static_cast<void*>(larger + index)) T(std::move(data_[index]));
      data_[index].~T();
    }
    ::operator delete(static_cast<void*>(data_));
    data_ = larger;
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace perch::detail
