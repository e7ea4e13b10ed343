// Sweeps element functions over samples, beside a reference in higher precision.
#pragma once

#include "support.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <iomanip>
#include <numeric>
#include <sstream>

namespace test {

template <class T>
using arguments = std::array<T, 3>;

template <class Expression, class Wide>
struct swept_function {
  std::string name;
  Expression value;
  Wide (*reference)(Wide, Wide, Wide);
  double bound = 0;  // In the unit of the sweep's measure.
};

/// A row of a sweep. `value` may use x, y and z, and `reference` their values a, b and c.
#define SWEPT(value, reference, ...)                                                            \
  swept_function<decltype(value), wide> {                                                       \
    #value, value,                                                                              \
        []([[maybe_unused]] wide a, [[maybe_unused]] wide b, [[maybe_unused]] wide c) -> wide { \
          return reference;                                                                     \
        },                                                                                      \
        __VA_ARGS__                                                                             \
  }

/// Every sample stands twice in the operands: among its like, and among random neighbours. Several
/// functions share a kernel, each on a section of its own, since compiling takes most of the time.
template <class T>
class sweep {
 public:
  static constexpr size_t sections = 10;

  sweep(std::vector<arguments<T>> samples, device place)
      : samples_(std::move(samples)), shuffled_(samples_.size()), place_(place) {
    std::iota(shuffled_.begin(), shuffled_.end(), size_t{0});
    std::shuffle(shuffled_.begin(), shuffled_.end(), generator());
    for (size_t n = 0; n < operands_.size(); ++n) {
      operands_[n] = vector_of(operand_values(n), place);
    }
    for (size_t section = 0; section < sections; ++section) {
      std::vector<float> chosen(sections * section_size());
      std::fill_n(&chosen[section * section_size()], section_size(), 1.F);
      masks_[section] = vector_of(chosen, place);
    }
  }

  [[nodiscard]] const std::array<vector<T>, 3>& operands() const { return operands_; }

  /// \tparam Together How many of these functions fit one kernel.
  /// \param measure Gives the error of a result, from it, the reference's value and the arguments.
  template <size_t Together, class Function, class Measure>
  void check(const std::vector<Function>& functions, Measure measure) const {
    for (size_t first = 0; first < functions.size(); first += Together) {
      const auto results = values_of(joined<Together>(functions, first));
      for (size_t n = 0; n < Together && first + n < functions.size(); ++n) {
        check_section(functions[first + n], &results[n * section_size()], measure);
      }
    }
  }

 private:
  [[nodiscard]] size_t section_size() const { return 2 * samples_.size() + 1; }

  [[nodiscard]] std::vector<T> operand_values(size_t operand) const {
    std::vector<T> values(sections * section_size());
    for (size_t start = 0; start < values.size(); start += section_size()) {
      for (size_t n = 0; n < samples_.size(); ++n) {
        values[start + n] = values[start + samples_.size() + shuffled_[n]] = samples_[n][operand];
      }
    }
    return values;
  }

  template <size_t Together, size_t Section = 0, class Function>
  [[nodiscard]] auto joined(const std::vector<Function>& functions, size_t first) const {
    const auto& own = functions[std::min(first + Section, functions.size() - 1)].value;
    if constexpr (Section + 1 == Together) {
      return own;
    } else {
      return where(masks_[Section], own, joined<Together, Section + 1>(functions, first));
    }
  }

  template <class Expression, class Wide, class Result, class Measure>
  void check_section(const swept_function<Expression, Wide>& function, const Result* results,
                     Measure measure) const {
    double worst = 0;
    std::string worst_case;
    std::string swayed_case;
    for (size_t n = 0; n < samples_.size(); ++n) {
      const arguments<Wide> given{Wide(samples_[n][0]), Wide(samples_[n][1]), Wide(samples_[n][2])};
      const Wide wanted = function.reference(given[0], given[1], given[2]);
      const Wide among_like = widened<Wide>(results[n]);
      const Wide among_others = widened<Wide>(results[samples_.size() + shuffled_[n]]);
      if (const double error = measure(among_like, wanted, given); !(error <= worst)) {
        worst = std::isnan(error) ? INFINITY : error;
        worst_case = described(given, among_like, wanted);
      }
      if (!is_identical(among_like, among_others)) {
        swayed_case = described(given, among_others, among_like);
      }
    }
    INFO(function.name, " on ", place_.name(),
         std::string(is_cpu(place_) ? "" : ", with the GPU's kernels"));
    CHECK_MESSAGE(worst <= function.bound, worst_case);
    CHECK_MESSAGE(swayed_case.empty(), "among other neighbours, ", swayed_case);
  }

  template <class Wide, class Narrow>
  static Wide widened(Narrow value) {
    return Wide(value);
  }

  template <class Wide>
  static bool is_identical(Wide a, Wide b) {
    if constexpr (std::floating_point<Wide>) {
      return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
    } else if constexpr (std::integral<Wide>) {
      return a == b;
    } else {
      return is_identical(a.real(), b.real()) && is_identical(a.imag(), b.imag());
    }
  }

  template <class Wide>
  static std::string described(const arguments<Wide>& given, Wide got, Wide wanted) {
    std::ostringstream text;
    text << std::setprecision(18) << "at " << given[0] << ", " << given[1] << ", " << given[2]
         << " it is " << got << ", not " << wanted;
    return text.str();
  }

  std::vector<arguments<T>> samples_;
  std::vector<size_t> shuffled_;
  device place_;
  std::array<vector<T>, 3> operands_;
  std::array<vector<float>, sections> masks_;
};

/// Every pair of the special values, and then `count` triples from `draw`.
template <class T, class Draw>
std::vector<arguments<T>> samples_of(const std::vector<T>& special, size_t count, Draw draw) {
  std::vector<arguments<T>> samples;
  for (const T a : special) {
    for (const T b : special) {
      samples.push_back({a, b, special[between(0, special.size() - 1)]});
    }
  }
  for (size_t n = 0; n < count; ++n) {
    samples.push_back({draw(), draw(), draw()});
  }
  return samples;
}

/// The families of kernels on which to sweep a type. A quick run takes the CPU's, for some types.
inline std::vector<device> sweep_devices() {
  return is_thorough() ? kernel_devices() : std::vector{kernel_devices().front()};
}

}  // namespace test
