/// \file
/// The bodies of `quantile.hpp`.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/backend/operations/sort/launch.hpp>
#include <perch/backend/operations/sort/operation.hpp>
#include <perch/backend/operations/sort/quantile.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace perch::detail {

/// A place between two neighbours in a sorted line.
struct between_ranks {
  between_ranks(double fraction, std::size_t length) {
    const double exact = fraction * static_cast<double>(length - 1);
    lower = static_cast<std::size_t>(exact);
    upper = std::min(lower + 1, length - 1);
    upper_weight = exact - static_cast<double>(lower);
  }

  std::size_t lower;
  std::size_t upper;
  double upper_weight;
};

/// Stores quantile number `number` of each line, from two of its keys in `ordered`.
inline void launch_interpolation(const sort_kernels& kernels, const key_lines& ordered,
                                 const between_ranks& place, std::size_t number, bool in_double) {
  const auto bits_of = [&](double weight) -> std::uint64_t {
    return in_double ? std::bit_cast<std::uint64_t>(weight)
                     : std::bit_cast<std::uint32_t>(static_cast<float>(weight));
  };
  const std::size_t lines_each = kernels.is_serial ? 4096 : 1;
  kernels.add({families::sort_quantile, kernels.group}, {},
              divide_up(kernels.lines, kernels.group * lines_each),
              {lines_each, number, place.lower, place.upper, bits_of(1 - place.upper_weight),
               bits_of(place.upper_weight)},
              ordered, {1});
}

quantile_operation::quantile_operation(std::span<const double> fractions, bool whole)
    : kernel_operation({.name = "a quantile", .costly = true}),
      fractions_(fractions.begin(), fractions.end()),
      whole_(whole) {
  for (const double fraction : fractions) {
    if (!is_finite(fraction) || fraction < 0 || fraction > 1) {
      fail<error>({"a quantile needs a fraction from 0 to 1, but got ", std::to_string(fraction)});
    }
  }
}

window quantile_operation::validate(const linked_node& value) const {
  const node& self = value.self;
  require(self.arity == 1, "one operand");
  const node& elements = definite(value.operand(0));
  const number_kind kind = facts(elements.type).kind;
  require(kind != number_kind::complex, "real or integer elements");
  require(self.type == (kind == number_kind::integer ? element_type::f64 : elements.type),
          "a result of its own real type, or double for integers");
  const bool is_list = self.rank == (whole_ ? 1 : 2);
  require((whole_ ? elements.rank > 0 : elements.rank == 2) &&
              (is_list || (self.rank == (whole_ ? 0 : 1) && fractions_.size() == 1)),
          "a result with a rank for its lines, and one for several fractions");

  const std::size_t lines = whole_ ? 1 : elements.at.cols;
  if (elements.at.empty() && lines != 0) {
    fail<shape_error>({"there is no median or quantile of no elements"});
  }
  return is_list ? window{0, fractions_.size(), lines} : window{0, lines, 1};
}

void quantile_operation::describe(const emission& wanted, job& host) const {
  const axes walk = wanted.operand(0).rank == 1 ? axes::along_row() : axes::straight().swapped();
  describe_keys(wanted.planner, wanted.value.child[0], walk, host);
  // The kernel has a row for each line. So has a turned result, unless it is a vector of lines.
  host.turned = whole_ || (host.turned && wanted.value.rank == 2);
}

void quantile_operation::launch(command_list& out, job& work) const {
  if (!work.turned) {
    work.result.transpose();
  }
  if (whole_) {
    if (work.body.loads_running(true) >= work.body.loads_running(false) && work.body.rows > 1) {
      work.body.transpose();
    }
    work.body.flatten();
  }
  const sort_kernels kernels(out, work, {}, whole_ && work.body.rows > 1);
  const std::size_t length = kernels.body().length;
  const element_type type = work.body.type();
  const bool in_double = type == element_type::f64 || facts(type).kind == number_kind::integer;

  // Seeking the keys of one quantile takes about a third of the time of a sort.
  constexpr std::size_t most_sought = 3;
  constexpr std::size_t longest_sorted = 4096;
  if (fractions_.size() > most_sought || length <= longest_sorted ||
      prefers_merging(kernels, length)) {
    const key_lines sorted = kernels.in_scratch({length});
    launch_sort(kernels, sorted);
    for (std::size_t number = 0; number < fractions_.size(); ++number) {
      launch_interpolation(kernels, sorted, {fractions_[number], length}, number, in_double);
    }
    return;
  }
  const key_lines found = kernels.in_scratch({3});
  digit_passes passes(kernels, kernels.body(), found.length);
  for (std::size_t number = 0; number < fractions_.size(); ++number) {
    between_ranks place(fractions_[number], length);
    passes.seek(place.lower, place.upper, found);
    place.lower = 0;
    place.upper = 1;
    launch_interpolation(kernels, found, place, number, in_double);
  }
}

}  // namespace perch::detail
