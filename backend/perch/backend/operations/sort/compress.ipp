/// \file
/// The bodies of `compress.hpp`.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/sort/compress.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* pack_mask =
#include <perch/kernels/sort/pack_mask.cl>
;
inline constexpr const char* compress =
#include <perch/kernels/sort/compress.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family pack_mask{"pack_mask", {"pack_mask"}, {sources::pack_mask}};
inline constexpr kernel_family compress{"compress", {"compress"}, {sources::compress}};

}  // namespace families

inline constexpr std::size_t mask_word_bits = 32;

/// The words of a mask that are worth a work-item of a CPU.
inline constexpr std::size_t mask_words_each = 1024;

/// Makes the first operand the job's body, with its elements in their order row by row.
inline void describe_row_by_row(const emission& wanted, job& host) {
  const node& elements = wanted.operand(0);
  const axes walk = orient(host.body, {0, elements.at.rows, elements.at.cols}, elements.rank);
  host.body.values.push_back(wanted.planner.emit(host.body, wanted.value.child[0], walk, nullptr));
}

window pack_mask_operation::validate(const linked_node& value) const {
  const node& flags = definite(only_operand(value));
  require(flags.type == element_type::u32 && flags.rank > 0 && value.self.rank == 1,
          "a vector or matrix of 32-bit flags");
  return {0, divide_up(flags.at.size(), mask_word_bits), 1};
}

void pack_mask_operation::describe(const emission& wanted, job& host) const {
  describe_row_by_row(wanted, host);
}

void pack_mask_operation::launch(command_list& out, job& work) const {
  work.body.flatten();
  const std::size_t group = out.can().is_cpu ? 1 : out.tuned().group;
  const std::size_t rounds = out.can().is_cpu ? std::min(work.result.cols, mask_words_each) : 1;
  out.add({families::pack_mask, work, 1, {{"GROUP", group}, {"FOLDED", work.body.rows > 1}}},
          {.groups = divide_up(work.result.cols, group * rounds),
           .group_size = group,
           .parameters = {work.body.rows * work.body.cols, work.body.cols, rounds}});
}

window compress_operation::validate(const linked_node& value) const {
  const node& self = value.self;
  require(self.arity == 3, "elements, a packed mask and its counts");
  const node& elements = definite(value.operand(0));
  require(
      elements.type == self.type && self.rank == (of_rows_ ? 2 : 1) && elements.rank >= self.rank,
      "a vector or matrix of its own element type");
  const std::size_t words =
      divide_up(of_rows_ ? elements.at.rows : elements.at.size(), mask_word_bits);
  require(value.operand(1).type == element_type::u32 && value.operand(1).at.size() == words &&
              value.operand(2).type == element_type::u64 && value.operand(2).at.size() == words,
          "a word and a count for every 32 elements or rows");
  return {0, self.at.rows, of_rows_ ? elements.at.cols : 1};
}

void compress_operation::describe(const emission& wanted, job& host) const {
  for (const node_index array : wanted.value.children().subspan(1)) {
    host.arrays.push_back(wanted.planner.in_memory(array, wanted.planner.at(array).type));
  }
  describe_row_by_row(wanted, host);
}

void compress_operation::launch(command_list& out, job& work) const {
  // `MASKED` in the kernel.
  enum class masked : std::uint8_t { elements, rows, columns };
  masked what = masked::rows;
  formula& body = work.body;
  const std::size_t bits = of_rows_ ? body.rows : body.rows * body.cols;
  if (!of_rows_) {
    what = masked::elements;
    body.flatten();
  } else if (work.turned) {
    what = masked::columns;
    body.transpose();
  }

  constexpr std::size_t items = 4;
  const std::size_t size = body.rows * body.cols;
  const std::size_t group = out.can().is_cpu ? 1 : out.tuned().group;
  const std::size_t words_each = divide_up(mask_words_each, size / bits);
  out.add({families::compress,
           work,
           1,
           {{"GROUP", group},
            {"ITEMS", items},
            {"MASKED", static_cast<std::size_t>(what)},
            {"FOLDED", body.rows > 1}}},
          {.groups = group == 1 ? divide_up(bits, mask_word_bits * words_each)
                                : divide_up(size, group * items),
           .group_size = group,
           .parameters = {body.rows, body.cols, words_each}});
}

}  // namespace perch::detail
