/// \file
/// The numbers that stand in braces for the elements of a container.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/evaluation/host_copy.hpp>
#include <perch/evaluation/tensor.hpp>
#include <perch/expression/apply.hpp>

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <vector>

namespace perch::detail {

/// A number in a list for elements of type `T`. It remembers whether it was an integer, because one
/// integer alone in braces is a vector's size, which `T` need not hold.
template <element T>
class listed {
 public:
  template <std::integral Number>
  constexpr listed(Number number)
      : whole_(static_cast<std::size_t>(number)),
        is_whole_(true),
        is_negative_(number < Number{}) {}

  template <class Number>
    requires(!std::integral<Number>) && (element<Number> || std::floating_point<Number>)
  listed(const Number& number) : value_(static_cast<T>(host_value<T>(number))) {}

  [[nodiscard]] bool is_whole() const { return is_whole_; }
  [[nodiscard]] std::size_t as_size() const { return whole_; }

  [[nodiscard]] T value() const {
    if (!is_whole_) {
      return value_;
    }
    return static_cast<T>(is_negative_ ? host_value<T>(static_cast<std::ptrdiff_t>(whole_))
                                       : host_value<T>(whole_));
  }

 private:
  T value_{};
  std::size_t whole_ = 0;
  bool is_whole_ = false;
  bool is_negative_ = false;
};

template <element T>
using list_of = std::initializer_list<listed<T>>;

/// New elements from a list of rows, or of one vector.
template <element T>
tensor listed_tensor(const list_of<T>* rows, std::size_t count, tensor_type type,
                     device_context& device) {
  const std::size_t length = count == 0 ? 0 : rows[0].size();
  const window at = dense_window(count, length, type.column_major);
  std::vector<T> packed(at.size());
  for (std::size_t i = 0; i < count; ++i) {
    if (rows[i].size() != length) {
      fail<shape_error>(
          {"row ", i, " of the list has ", rows[i].size(), " elements, but row 0 has ", length});
    }
    for (std::size_t j = 0; j < length; ++j) {
      packed[i * at.down + j * at.across] = rows[i].begin()[j].value();
    }
  }
  tensor made = type.rank == 1 ? allocate_tensor(device, type, length, 1)
                               : allocate_tensor(device, type, count, length);
  copy_from_host(packed.data(), made);
  return made;
}

}  // namespace perch::detail
