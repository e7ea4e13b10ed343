/// \file
/// The bodies of `operation.hpp`.
#pragma once

#include <perch/backend/fingerprint.hpp>
#include <perch/backend/operations/fft/launch.hpp>
#include <perch/backend/operations/fft/lengths.hpp>
#include <perch/backend/operations/fft/operation.hpp>
#include <perch/backend/operations/fft/rows.hpp>
#include <perch/backend/operations/map/function.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace perch::detail {

namespace functions {

inline constexpr function as_complex = cheap("(T)(a, 0)").converting();

}  // namespace functions

std::size_t fourier_operation::length_for(std::size_t elements) const {
  const bool is_half = form.kind == fourier_kind::real_inverse && elements > 0;
  return form.length.value_or(is_half ? 2 * (elements - 1) : elements);
}

window fourier_operation::validate(const linked_node& value) const {
  const node& self = value.self;
  require(self.arity == 1 || (self.arity == 2 && form.is_inverse()), "one operand");
  const node& operand = definite(value.operand(0));
  const node& last = value.operand(self.arity - 1U);
  const element_type complex = spectrum_type(self.type);
  const element_type real = needs_double(complex) ? element_type::f64 : element_type::f32;
  const bool takes_real = !form.is_real() || form.is_inverse() == (self.arity == 2);
  const bool takes_complex = !form.is_real() || !takes_real;
  require(operand.rank > 0 && operand.rank == self.rank, "a vector or matrix");
  require(self.type == (form.kind == fourier_kind::real_inverse ? real : complex) &&
              ((takes_real && operand.type == real) || (takes_complex && operand.type == complex)),
          "real or complex elements of one precision");

  const std::size_t length = length_for(row_length(last));
  if (length == 0 || length > longest) {
    fail<shape_error>({is.name, " needs a length from 1 to ", longest, ", but got ", length,
                       " for ", operand.shape()});
  }
  const std::size_t frequencies = form.is_real() ? length / 2 + 1 : length;
  require(self.arity == 1 || (last.type == complex && row_length(last) == frequencies &&
                              is_smooth(length, largest_gpu_prime)),
          "a filter with an element for each frequency");
  return with_row_length(operand, form.crop           ? form.crop->count
                                  : form.is_inverse() ? length
                                                      : frequencies);
}

/// The body is complex. The filter joins it if it has the same shape, and else lies in memory.
void fourier_operation::describe(const emission& wanted, job& host) const {
  const node& self = wanted.value;
  const node& operand = wanted.operand(0);
  formula& body = host.body;
  lay_body(wanted, host);
  term_index value = wanted.planner.emit(body, self.child[0], wanted.walk, nullptr);
  if (!is_complex(operand.type)) {
    const array_ref typed{0, {}, spectrum_type(operand.type)};
    value = body.add({term_kind::apply, typed, {}, &functions::as_complex.source, 1, {value}});
  }
  body.values.push_back(value);
  if (self.arity == 1) {
    return;
  }
  const node& filter = wanted.operand(1);
  if (!form.is_real() && !form.crop && row_length(filter) == row_length(operand)) {
    body.values.push_back(wanted.planner.emit(body, self.child[1], wanted.walk, nullptr));
  } else {
    host.arrays.push_back(rows_in_memory(wanted.planner, self.child[1]));
  }
}

void fourier_operation::launch(command_list& out, job& work) const {
  launch_fourier(out, work, form);
}

std::optional<std::uint64_t> fourier_operation::identity() const {
  const fourier_crop crop = form.crop.value_or(fourier_crop{});
  return fingerprint(std::array<std::uint64_t, 5>{fingerprint(is.name), form.length.value_or(0),
                                                  crop.count, crop.discard, crop.lead});
}

/// The descriptor of a node, if it is a transform of that kind without a filter.
inline const fourier_operation* as_transform(const node& value, fourier_kind kind) {
  if (value.arity != 1 || value.op->is.rewrite != join_filters) {
    return nullptr;
  }
  const auto* const transform = static_cast<const fourier_operation*>(value.op);
  return transform->form.kind == kind ? transform : nullptr;
}

/// Transforms of columns stand between transposes, so a pair of those may be in between.
inline node_index joined_filter(planning& graph, const node& value) {
  const bool is_real = as_transform(value, fourier_kind::real_inverse) != nullptr;
  const fourier_operation* const inverse =
      as_transform(value, is_real ? fourier_kind::real_inverse : fourier_kind::inverse);
  if (inverse == nullptr) {
    return graph.add(value);
  }
  const auto is_transpose = [](const node& each) {
    return each.op->is.name == operations::transpose.is.name;
  };
  const node operand = graph.at(value.child[0]);
  const bool turned = is_transpose(operand);
  const node product = turned ? graph.at(operand.child[0]) : operand;
  const std::size_t length = inverse->length_for(row_length(operand));
  const bool multiplies = product.arity == 2 && product.op->is.linear == linearity::in_each &&
                          product.op->is.elementwise;
  if (!multiplies || !is_smooth(length, largest_gpu_prime)) {
    return graph.add(value);
  }

  for (std::size_t side = 0; side < 2; ++side) {
    const node factor = graph.at(product.child[side]);
    const node_index other = product.child[1 - side];
    if (turned != is_transpose(factor) || graph.at(other).rank == 0) {
      continue;
    }
    const node spectrum = turned ? graph.at(factor.child[0]) : factor;
    const fourier_operation* const forward =
        as_transform(spectrum, is_real ? fourier_kind::real_forward : fourier_kind::forward);
    if (forward == nullptr ||
        forward->length_for(row_length(graph.at(spectrum.child[0]))) != length) {
      continue;
    }
    node filter = graph.at(other);
    node joined = value;
    joined.arity = 2;
    joined.child = {spectrum.child[0], other};
    if (turned && is_transpose(filter)) {
      joined.child[1] = filter.child[0];
    } else if (turned) {
      filter = operand;
      filter.child[0] = other;
      joined.child[1] = graph.add(filter);
    }
    // A filter that is the same for all frequencies has no length to check.
    if (row_length(graph.at(joined.child[1])) != any_extent) {
      return graph.add(joined);
    }
  }
  return graph.add(value);
}

node_index join_filters(planning& graph, node_index root) {
  return bottom_up(graph, joined_filter)(root);
}

}  // namespace perch::detail
