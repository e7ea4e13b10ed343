/// \file
/// The bodies of `convolution.hpp`.
#pragma once

#include <perch/backend/fingerprint.hpp>
#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/fft/convolution.hpp>
#include <perch/backend/operations/fft/lengths.hpp>
#include <perch/backend/operations/fft/rows.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* convolve_directly =
#include <perch/kernels/fft/direct.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family convolve{"convolve", {"convolve"}, {sources::convolve_directly}};

}  // namespace families

inline convolution_axis axis_of(std::size_t signal, std::size_t taps, convolution_mode mode) {
  const std::size_t shorter = std::min(signal, taps);
  if (mode == convolution_mode::valid) {
    return {signal, taps, shorter - 1, std::max(signal, taps) - shorter + 1};
  }
  return mode == convolution_mode::same ? convolution_axis{signal, taps, (taps - 1) / 2, signal}
                                        : convolution_axis{signal, taps, 0, signal + taps - 1};
}

/// The inverse transform for one dimension. It is long enough that nothing wraps round into the
/// part that is kept, or else, for a long signal with few taps, works on overlapping blocks.
inline fourier_form inverse_form(const convolution_axis& axis, bool is_real, bool may_block) {
  const fourier_kind kind = is_real ? fourier_kind::real_inverse : fourier_kind::inverse;
  const std::size_t full = axis.signal + axis.taps - 1;
  const std::size_t length = padded_length(std::max(axis.first + axis.count, full - axis.first));

  // Blocks overlap by an eighth, or by up to a half to stay within local memory.
  constexpr std::size_t local_length = 4096;
  const std::size_t roomy = std::max<std::size_t>(std::bit_ceil(8 * axis.taps), 1024);
  const std::size_t block = 2 * axis.taps <= local_length ? std::min(roomy, local_length) : roomy;
  if (may_block && length > 2 * block) {
    return {kind, block, fourier_crop{axis.count, axis.taps - 1, axis.taps - 1 - axis.first}};
  }
  return {kind, length, fourier_crop{axis.count, axis.first, 0}};
}

/// Whether the sums are quicker: if each has few terms, or all together take less than a launch.
inline bool suits_direct(const convolution_axis& down, const convolution_axis& along) {
  const std::size_t terms = std::min(down.signal, down.taps) * std::min(along.signal, along.taps);
  const std::size_t few = down.taps > 1 ? 50 : 16;
  return terms <= few || (terms <= 256 && down.count * along.count <= (1U << 18) / terms);
}

convolution_operation::convolution_operation(const node& signal, const node& taps,
                                             convolution_mode mode, convolution_method method)
    : kernel_operation({.name = "a convolution", .rewrite = expand_convolutions}) {
  const bool is_planar = taps.rank == 2;
  if (taps.at.empty() || row_length(signal) == 0 || (is_planar && signal.at.empty())) {
    fail<shape_error>(
        {"cannot convolve ", signal.shape(), " with ", taps.shape(), ": both need elements"});
  }
  along_ = axis_of(row_length(signal), row_length(taps), mode);
  if (is_planar) {
    down_ = axis_of(signal.at.rows, taps.at.rows, mode);
  } else if (signal.rank == 2) {
    down_ = {signal.at.rows, 1, 0, signal.at.rows};
  }
  const bool sticks_out = (down_.taps > down_.signal && along_.taps < along_.signal) ||
                          (down_.taps < down_.signal && along_.taps > along_.signal);
  if (is_planar && mode == convolution_mode::valid && sticks_out) {
    fail<shape_error>({"a valid convolution needs one operand to cover the other, but got ",
                       signal.shape(), " and ", taps.shape()});
  }
  if (method == convolution_method::direct ||
      (method == convolution_method::automatic && suits_direct(down_, along_))) {
    return;
  }

  const auto add_transforms = [&](const convolution_axis& axis, bool is_real, bool may_block) {
    const fourier_form inverse = inverse_form(axis, is_real, may_block);
    transforms_.emplace_back(
        fourier_form{is_real ? fourier_kind::real_forward : fourier_kind::forward, inverse.length});
    transforms_.emplace_back(inverse);
  };
  convolution_axis along = along_;
  swapped_ = signal.rank == 1 && along.taps > along.signal;
  if (swapped_) {
    std::swap(along.signal, along.taps);
  }
  add_transforms(along, !is_complex(signal.type), !is_planar);
  if (is_planar) {
    add_transforms(down_, false, false);
  }
}

window convolution_operation::validate(const linked_node& value) const {
  const node& self = value.self;
  require(self.arity == 2, "a signal and taps");
  const node& signal = value.operand(0);
  const node& taps = value.operand(1);
  require(signal.type == self.type && taps.type == self.type, "operands of its own element type");
  require(signal.rank == self.rank && row_length(signal) == along_.signal &&
              (signal.rank == 1 || signal.at.rows == down_.signal) &&
              row_length(taps) == along_.taps && taps.at.size() == down_.taps * along_.taps,
          "the shapes that it was made for");
  return self.rank == 1 ? window{0, along_.count, 1} : window{0, down_.count, along_.count};
}

void convolution_operation::describe(const emission& wanted, job& host) const {
  lay_body(wanted, host);
  host.body.values.push_back(
      wanted.planner.emit_repeated(host.body, wanted.value.child[0], wanted.walk));
  array_ref taps = rows_in_memory(wanted.planner, wanted.value.child[1]);
  taps.at = host.turned ? taps.at.transposed() : taps.at;
  host.arrays.push_back(taps);
}

void convolution_operation::launch(command_list& out, job& work) const {
  const convolution_axis& down = work.turned ? along_ : down_;
  const convolution_axis& along = work.turned ? down_ : along_;
  const bool cpu = out.can().is_cpu;
  const std::size_t group = cpu ? 1 : out.tuned().group;
  const std::size_t run = cpu ? 4096 : 1;

  // Near the ends of a row, a register holds only one element.
  const bool is_long = along.signal >= 8 * along.taps + 32;
  out.add(
      {families::convolve, work, is_long ? lanes_for(work, out.can()) : 1, {{"GROUP", group}}},
      {.groups = divide_up(down.count * divide_up(along.count, run), group),
       .group_size = group,
       .parameters = {down.count, along.count, run, down.first, along.first, down.signal,
                      along.signal, down.taps, along.taps},
       .effort = effort::of_formula(work.result) * static_cast<double>(down.taps * along.taps)});
}

/// The operands' shapes, which are part of a plan's key, settle the rest.
std::optional<std::uint64_t> convolution_operation::identity() const {
  return fingerprint(std::array<std::uint64_t, 6>{fingerprint(is.name), down_.first, down_.count,
                                                  along_.first, along_.count, transforms_.size()});
}

node_index convolution_operation::expanded(planning& graph, const node& value) const {
  if (transforms_.empty()) {
    return graph.add(value);
  }
  const element_type complex = spectrum_type(value.type);
  const auto apply = [&](const operation& step, element_type type, node_index operand) {
    return graph.add({&step, type, graph.at(operand).rank, {}, nullptr, {}, 1, {operand}});
  };
  const auto filter = [&](const operation& inverse, element_type type, node_index signal,
                          node_index spectrum) {
    return graph.add({&inverse, type, value.rank, {}, nullptr, {}, 2, {signal, spectrum}});
  };
  const node_index signal = value.child[swapped_ ? 1 : 0];
  const node_index spectrum = apply(transforms_[0], complex, value.child[swapped_ ? 0 : 1]);
  if (transforms_.size() == 2) {
    return filter(transforms_[1], value.type, signal, spectrum);
  }

  const auto turned = [&](node_index matrix) {
    return apply(operations::transpose, complex, matrix);
  };
  const node_index columns = turned(apply(transforms_[0], complex, signal));
  const node_index both_ways = apply(transforms_[2], complex, turned(spectrum));
  return apply(transforms_[1], value.type,
               turned(filter(transforms_[3], complex, columns, both_ways)));
}

node_index expand_convolutions(planning& graph, node_index root) {
  return bottom_up(graph, [](planning& nodes, const node& value) {
    return value.op->is.rewrite == expand_convolutions
               ? static_cast<const convolution_operation*>(value.op)->expanded(nodes, value)
               : nodes.add(value);
  })(root);
}

}  // namespace perch::detail
