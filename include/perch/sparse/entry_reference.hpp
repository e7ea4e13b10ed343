/// \file
/// What `A(i, j)` gives for a sparse matrix that may be written.
#pragma once

#include <cstddef>
#include <utility>

namespace perch::detail {

template <class Matrix, class T>
class entry_reference {
 public:
  using perch_element = T;

  entry_reference(Matrix& whole, std::size_t i, std::size_t j) : whole_(whole), i_(i), j_(j) {}
  entry_reference(const entry_reference&) = default;
  ~entry_reference() = default;

  operator T() const { return std::as_const(whole_)(i_, j_); }

  entry_reference& operator=(T value) {
    whole_.set_entry(i_, j_, value);
    return *this;
  }

  entry_reference& operator=(const entry_reference& other) {  // NOLINT(*-self-assignment)
    *this = static_cast<T>(other);
    return *this;
  }

  entry_reference& operator+=(T value) { return *this = static_cast<T>(*this) + value; }
  entry_reference& operator-=(T value) { return *this = static_cast<T>(*this) - value; }
  entry_reference& operator*=(T value) { return *this = static_cast<T>(*this) * value; }
  entry_reference& operator/=(T value) { return *this = static_cast<T>(*this) / value; }

 private:
  Matrix& whole_;
  std::size_t i_;
  std::size_t j_;
};

}  // namespace perch::detail
