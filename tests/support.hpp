#pragma once

#include <perch/backend/device/lifetime.hpp>
#include <perch/eigen.hpp>
#include <perch/perch.hpp>

#include <doctest/doctest.h>
#include <Eigen/Core>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <limits>
#include <random>
#include <sstream>
#include <string>
#include <vector>

namespace test {

using perch::column_major;
using perch::device;
using perch::matrix;
using perch::range;
using perch::row_major;
using perch::scalar;
using perch::slice;
using perch::vector;
using std::size_t;

template <class T>
using host = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

/// The machine's devices, by a number that wraps around.
inline device real_device(size_t number) {
  return perch::devices()[number % perch::devices().size()];
}

/// A new device on real hardware, with its own context and counters, whose capabilities `change`
/// may edit. This is how one machine tries the routes and kernels of others.
template <class Change>
device simulated(device hardware, Change change) {
  const auto& link = context_of(hardware).link;
  auto can = link.can;
  change(can);
  return device(perch::detail::open_device({link.device(), {}, {}}, can));
}

inline device fresh_device(size_t number = 0) {
  return simulated(real_device(number), [](auto&) {});
}

/// A device whose memory the host reaches only by transfers.
inline device fresh_discrete_device(size_t number = 0) {
  return simulated(real_device(number), [](auto& can) { can.host_memory = false; });
}

inline device discrete_device(size_t number) {
  static const std::vector<device> all{fresh_discrete_device(0), fresh_discrete_device(1)};
  return all.at(number);
}

inline bool is_cpu(device place) { return context_of(place).link.can.is_cpu; }

/// One device for each family of kernels: CPU first, then GPU.
inline const std::vector<device>& kernel_devices() {
  static const std::vector<device> all = [] {
    const device first = perch::devices().front();
    const device last = perch::devices().back();
    return std::vector{is_cpu(last) ? last
                                    : simulated(last,
                                                [](auto& can) {
                                                  can.is_cpu = true;
                                                  can.groups_may_wait = false;
                                                  can.vector_bytes = 32;
                                                  can.compute_units = 2;
                                                }),
                       !is_cpu(first) ? first : simulated(first, [](auto& can) {
                         can.is_cpu = can.host_memory = can.groups_may_wait = false;
                         can.parameter_bytes = 1024;
                       })};
  }();
  return all;
}

/// The GPU's kernels whose groups wait for those that have started, which PoCL's threads allow too.
inline device waiting_gpu() {
  static const device chosen = simulated(kernel_devices().back(), [](auto& can) {
    can.groups_may_wait = can.groups_may_wait || !can.is_gpu;
    can.group_size = can.is_gpu ? can.group_size : 64;
  });
  return chosen;
}

/// Whether to run the tests that compile too many kernels for every run.
inline bool is_thorough() { return std::getenv("PERCH_TEST_THOROUGH") != nullptr; }

inline size_t number_in(const char* variable, size_t otherwise) {
  const char* const text = std::getenv(variable);
  return text != nullptr ? std::stoul(text) : otherwise;
}

/// Skips a case that lacks something, and says what: `TEST_CASE("name" * needs(has_it, "it"))`.
/// It is evaluated before `main`, so its condition may not look at devices.
class needs {
 public:
  needs(bool is_met, const char* what) : is_met_(is_met), what_(what) {}

  void fill(doctest::TestCaseData& test_case) const {
    test_case.m_skip = !is_met_;
    test_case.m_description = what_;
  }

 private:
  bool is_met_;
  const char* what_;
};

inline needs needs_thorough() { return {is_thorough(), "PERCH_TEST_THOROUGH"}; }

/// The folder of public Matrix Market files, for a case that `needs_matrices()`.
inline const char* matrices_folder() { return std::getenv("PERCH_TEST_MATRICES"); }

inline needs needs_matrices() { return {matrices_folder() != nullptr, "PERCH_TEST_MATRICES"}; }

inline std::mt19937_64& generator() {
  static thread_local std::mt19937_64 engine(20261225);
  return engine;
}

inline size_t between(size_t least, size_t most) {
  return std::uniform_int_distribution<size_t>(least, most)(generator());
}

template <class T, class Draw>
host<T> drawn(size_t rows, size_t cols, Draw draw) {
  host<T> values(rows, cols);
  for (T& value : values.reshaped()) {
    if constexpr (perch::complex_element<T>) {
      value.real(static_cast<typename T::value_type>(draw()));
      value.imag(static_cast<typename T::value_type>(draw()));
    } else {
      value = static_cast<T>(draw());
    }
  }
  return values;
}

template <class T>
host<T> random_host(size_t rows, size_t cols = 1) {
  return drawn<T>(rows, cols,
                  [] { return std::uniform_real_distribution(-1.0, 1.0)(generator()); });
}

/// Whole numbers from -3 to 3, whose sums and products are exact, so results must be too.
template <class T>
host<T> whole_numbers(size_t rows, size_t cols = 1) {
  return drawn<T>(rows, cols, [] { return static_cast<int>(between(0, 6)) - 3; });
}

template <class Layout = row_major, class T>
matrix<T, Layout> to_matrix(const host<T>& values, device place = perch::default_device()) {
  matrix<T, Layout> made(place);
  perch::copy(values, made);
  return made;
}

template <class T>
vector<T> to_vector(const host<T>& values, device place = perch::default_device()) {
  vector<T> made(place);
  perch::copy(values, made);
  return made;
}

template <class T>
vector<T> vector_of(const std::vector<T>& values, device place = perch::default_device()) {
  vector<T> made(place);
  perch::copy(values, made);
  return made;
}

/// The value of a container, view or expression, with a vector as one column.
template <class X, class T = typename X::value_type>
host<T> fetch(const X& x) {
  if constexpr (!perch::stored_operand<X>) {
    return fetch(std::conditional_t < X::rank == 1, vector<T>, matrix < T >> (x));
  } else {
    host<T> values(tensor_of(x).at.rows, tensor_of(x).at.cols);
    perch::copy(x, values);
    return values;
  }
}

template <class X, class T = typename X::value_type>
std::vector<T> values_of(const X& x) {
  if constexpr (!perch::stored_operand<X>) {
    return values_of(std::conditional_t < X::rank == 1, vector<T>, matrix < T >> (x));
  } else {
    std::vector<T> values(x.size());
    perch::copy(x, values);
    return values;
  }
}

/// The verdict on a matrix. A check that fails prints where it is wrong, and by what.
struct verdict {
  std::string mistakes;

  operator bool() const { return mistakes.empty(); }
  friend doctest::String toString(const verdict& self) {
    return self ? "right" : self.mistakes.c_str();
  }
};

template <class T>
std::string text_of(const T& value) {
  std::ostringstream text;
  text.precision(17);
  if constexpr (std::is_integral_v<T>) {
    text << +value;
  } else if constexpr (std::is_convertible_v<T, long double>) {
    text << static_cast<long double>(value);
  } else {
    text << value;
  }
  return text.str();
}

/// \param is_right Is asked about each row and column, if the shapes agree.
template <class T, class Expected, class Test>
verdict compared(const host<T>& actual, const Expected& expected, Test is_right) {
  const auto pair = [](auto i, auto j) { return "(" + text_of(i) + ", " + text_of(j) + ")"; };
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) {
    return {"the shape is " + pair(actual.rows(), actual.cols()) + ", not " +
            pair(expected.rows(), expected.cols())};
  }
  std::string first_few;
  size_t wrong = 0;
  for (Eigen::Index j = 0; j < actual.cols(); ++j) {
    for (Eigen::Index i = 0; i < actual.rows(); ++i) {
      if (!is_right(i, j) && ++wrong <= 4) {
        first_few +=
            "; " + pair(i, j) + " is " + text_of(actual(i, j)) + ", not " + text_of(expected(i, j));
      }
    }
  }
  return {wrong == 0 ? ""
                     : text_of(wrong) + " of " + text_of(actual.size()) + " are wrong" + first_few};
}

template <class X, class Expected>
verdict equals(const X& x, const Expected& expected) {
  const auto actual = fetch(x);
  const host<typename X::value_type> values = expected;
  return compared(actual, values, [&](auto i, auto j) { return actual(i, j) == values(i, j); });
}

/// The standard bound for a product: `depth` roundings, each relative to |a| |b|.
template <class X, class T>
verdict is_product(const X& x, const host<T>& a, const host<T>& b) {
  using wide =
      std::conditional_t<perch::complex_element<T>, std::complex<long double>, long double>;
  const host<wide> exact = a.template cast<wide>().lazyProduct(b.template cast<wide>());
  const host<long double> size = a.cwiseAbs().template cast<long double>().lazyProduct(
      b.cwiseAbs().template cast<long double>());
  const long double roundings = (perch::complex_element<T> ? 2 : 1) * (a.cols() + 1);
  const host<wide> actual = fetch(x).template cast<wide>();
  return compared(actual, exact, [&](auto i, auto j) {
    return std::abs(actual(i, j) - exact(i, j)) <=
           roundings * Eigen::NumTraits<T>::epsilon() * size(i, j);
  });
}

/// What a device's counters have gained since this was made.
class counter {
 public:
  explicit counter(device place = perch::default_device())
      : place_(place), before_(place.stats()) {}

  [[nodiscard]] auto launches() const { return gain(&perch::device_stats::kernel_launches); }
  [[nodiscard]] auto builds() const { return gain(&perch::device_stats::programs_built); }
  [[nodiscard]] auto allocations() const { return gain(&perch::device_stats::allocations); }
  [[nodiscard]] auto in_use() const { return gain(&perch::device_stats::bytes_in_use); }
  [[nodiscard]] auto uploaded() const { return gain(&perch::device_stats::bytes_uploaded); }
  [[nodiscard]] auto downloaded() const { return gain(&perch::device_stats::bytes_downloaded); }
  [[nodiscard]] auto migrations() const { return gain(&perch::device_stats::migrations); }
  [[nodiscard]] auto migrated() const { return gain(&perch::device_stats::bytes_migrated); }

 private:
  [[nodiscard]] std::uint64_t gain(std::uint64_t perch::device_stats::* member) const {
    return place_.stats().*member - before_.*member;
  }

  device place_;
  perch::device_stats before_;
};

/// Whether `action` throws an `Error` whose message has all the `parts`.
template <class Error, class Action>
bool throws(Action&& action, std::initializer_list<std::string> parts = {}) {
  try {
    action();
  } catch (const Error& failure) {
    const std::string message = failure.what();
    for (const std::string& part : parts) {
      if (message.find(part) == std::string::npos) {
        MESSAGE("\"", part, "\" is not in: ", message);
        return false;
      }
    }
    return true;
  }
  return false;
}

template <class T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

}  // namespace test
