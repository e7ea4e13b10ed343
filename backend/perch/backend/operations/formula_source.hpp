/// \file
/// A formula as part of a program's key, and as kernel arguments. Both walks must agree with that
/// of `formula_writer.hpp`.
#pragma once

#include <perch/backend/device/launch.hpp>
#include <perch/backend/operations/formula.hpp>
#include <perch/backend/operations/parameter.hpp>
#include <perch/backend/program/program_cache.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace perch::detail {

/// Strides of 0 and 1 along a row are compiled in, since they decide how loads vectorise.
constexpr std::uint64_t stride_class(const window& at) {
  return std::min<std::size_t>(at.across, 2);
}

inline void add_to_key(program_key& key, const formula& work) {
  const auto word = [](auto a, auto b, auto c, auto d) {
    return static_cast<std::uint64_t>(a) << 48 | static_cast<std::uint64_t>(b) << 32 |
           static_cast<std::uint64_t>(c) << 16 | static_cast<std::uint64_t>(d);
  };
  key.push_back(word(work.terms.size(), work.values.size(), work.outputs.size(),
                     work.index ? *work.index + 1 : 0));
  key.push_back(word(0, work.by_rows, work.sums, work.row_outputs.size()));
  for (const term& each : work.terms) {
    const std::uint64_t strides = stride_class(each.source.walked()) + (each.is_copied ? 3 : 0);
    key.push_back(word(each.kind, each.source.type, each.arity,
                       each.walks() ? strides : static_cast<std::uint64_t>(each.combined_by)));
    for (const term_index argument : std::span(each.arguments).first(each.arity)) {
      key.push_back(argument);
    }
    if (each.kind == term_kind::apply) {
      key.push_back(each.applied->id);
    }
  }
  for (const term_index value : work.values) {
    key.push_back(value);
  }
  for (const array_ref& output : work.outputs) {
    key.push_back(word(0, 0, output.type, stride_class(output.at)));
  }
  for (const row_output& output : work.row_outputs) {
    key.push_back(word(0, 0, output.to.type, output.value));
  }
}

/// Outputs of one formula never overlap, so those that share a slot add up.
inline std::size_t bytes_written(const formula& work, std::size_t slot) {
  std::size_t bytes = 0;
  work.for_each_output([&](const array_ref& output) {
    bytes += output.slot == slot ? output.at.size() * facts(output.type).bytes : 0;
  });
  return bytes;
}

inline void pass_formula(launch& call, const formula& work,
                         const std::vector<command_slot>& slots) {
  for (const term& each : work.terms) {
    if (each.reads()) {
      call.pass_buffer(each.source.slot, access::read);
    }
    if (each.reads() || each.walks()) {
      pass_window(call, each.source.walked());
    } else if (each.kind == term_kind::constant) {
      call.pass_bytes(each.value.bytes.data(), facts(each.source.type).working_bytes);
      call.arguments.back().of_constant = each.origin;
    }
  }
  work.for_each_output([&](const array_ref& output) {
    const bool is_whole =
        !work.index && bytes_written(work, output.slot) == slots[output.slot].bytes;
    call.pass_buffer(output.slot, is_whole ? access::overwrite : access::update);
    pass_window(call, output.at);
  });
}

}  // namespace perch::detail
