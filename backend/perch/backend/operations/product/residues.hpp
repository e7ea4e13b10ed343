/// \file
/// Launches a product of doubles or floats as products of their residues, which are bytes.
/// `kernels/product/residues.cl` explains the scheme.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/map/function.hpp>
#include <perch/backend/operations/product/launch.hpp>
#include <perch/backend/operations/product/pack.hpp>
#include <perch/backend/operations/product/problem.hpp>
#include <perch/backend/operations/product/tensor_cores.hpp>
#include <perch/backend/operations/reduce/launch.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* product_moduli =
#include <perch/kernels/product/moduli.cl>
;
inline constexpr const char* product_residues =
#include <perch/kernels/product/residues.cl>
;
inline constexpr const char* product_to_residues =
#include <perch/kernels/product/to_residues.cl>
;
inline constexpr const char* product_from_residues =
#include <perch/kernels/product/from_residues.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family to_residues{
    "to_residues",
    {"to_residues", "check_bounds"},
    {"#define FIRST_ARRAY NUMBER\n", sources::product_moduli, sources::product_residues,
     sources::product_to_residues}};
inline constexpr kernel_family from_residues{
    "from_residues",
    {"from_residues"},
    {sources::product_common, sources::product_moduli, sources::product_residues,
     sources::product_from_residues}};

}  // namespace families

namespace functions {

/// Of a sum, by the modulus that has a number. The multiple makes every sum positive.
inline constexpr function remainder_of_sum =
    costly("(as_uint(a) + (moduli[b] << 23)) % moduli[b]", sources::product_moduli);
inline constexpr function is_under = cheap("a < b");

}  // namespace functions

/// It works through the result in blocks, whose scratch memory fits the budget. A first pass over
/// them only checks the bounds, since nothing may be stored if the turn is to pass on.
class residue_product {
 public:
  static constexpr std::size_t most_depth = 1 << 16;  ///< For which the sums fit 32 bits.

  residue_product(command_list& out, const product_problem& problem, bool by_wgmma)
      : out_(out),
        by_wgmma_(by_wgmma),
        problem_(problem),
        moduli_(problem.type == element_type::f64 ? 15 : 8),
        pitch_(round_up(problem.depth, 128)),
        factors_{{{problem.work.arrays[0], problem.rows}, {problem.work.arrays[1], problem.cols}}} {
    factors_[1].source.at = problem.right_at.transposed();
  }

  /// Halves the blocks until they fit, and returns false if they would then be smaller than
  /// `least`.
  bool fit(std::size_t least) {
    while (!out_.has_room_for(planes_bytes(0) + planes_bytes(1) + sums_bytes())) {
      std::size_t& longer = factors_[factors_[0].block >= factors_[1].block ? 0 : 1].block;
      if (longer < 2 * least) {
        return false;
      }
      longer = round_up(divide_up(longer, 2), 8);
    }
    return true;
  }

  /// \return The turn of the method that is to do the product if this one cannot.
  product_turn launch() {
    problem_.turn = passable_turn(out_, problem_);
    for (std::size_t side = 0; side < 2; ++side) {
      factors_[side].planes = out_.add_scratch(planes_bytes(side));
      measure_lines(factors_[side]);
    }
    sums_ = out_.add_scratch(sums_bytes());
    for_each_block(&residue_product::check_block);
    for_each_block(&residue_product::finish_block);
    return problem_.turn.next();
  }

 private:
  struct factor {
    array_ref source;   ///< With its side down the rows.
    std::size_t block;  ///< The most lines that are converted at once.
    std::size_t norms = 0, planes = 0;
    std::size_t first = 0, lines = 0;  ///< What the planes hold.
  };

  [[nodiscard]] std::size_t planes_bytes(std::size_t side) const {
    return (moduli_ + 1) * factors_[side].block * pitch_;
  }
  [[nodiscard]] std::size_t sums_bytes() const {
    return moduli_ * factors_[0].block * factors_[1].block;
  }
  [[nodiscard]] std::size_t block_sums() const { return factors_[0].lines * factors_[1].lines; }

  void measure_lines(factor& of) {
    const window& at = of.source.at;
    const element_type type = problem_.type;
    of.norms = out_.add_scratch(at.rows * facts(type).bytes);
    job norms;
    norms.body.rows = norms.result.cols = at.rows;
    norms.body.cols = at.cols;
    norms.body.values = {norms.body.add({term_kind::load, of.source})};
    norms.result.rows = 1;
    norms.result.values = {norms.result.add({term_kind::fused, {0, {}, type}})};
    norms.result.outputs = {{of.norms, {0, 1, at.rows, 0, 1}, type}};
    launch_reduction(out_, norms, reducers::euclidean, false);
  }

  void for_each_block(void (residue_product::*step)()) {
    for (std::size_t top = 0; top < problem_.rows; top += factors_[0].block) {
      convert(0, top);
      for (std::size_t left = 0; left < problem_.cols; left += factors_[1].block) {
        convert(1, left);
        (this->*step)();
      }
    }
  }

  void add_conversion(std::size_t side, const kernel_call& call) {
    out_.add(
        {families::to_residues, problem_.type, 1, {{"MODULI", moduli_}, {"IS_LEFT", side == 0}}},
        call);
  }

  void convert(std::size_t side, std::size_t first) {
    factor& own = factors_[side];
    if (own.lines != 0 && own.first == first) {
      return;
    }
    own.first = first;
    own.lines = std::min(own.block, own.source.at.rows - first);
    add_conversion(side, {.groups = divide_up(own.lines, 32) * (pitch_ / 128),
                          .group_size = 256,
                          .parameters = {own.lines, problem_.depth, pitch_ / 4, by_wgmma_,
                                         buffer_in{problem_.turn.verdict, access::update},
                                         problem_.turn.number, buffer_in{own.norms, access::read},
                                         first, buffer_in{own.planes, access::overwrite},
                                         buffer_in{own.source.slot, access::read}, own.source.at}});
  }

  /// Multiplies one plane of each factor, and keeps a byte `of(sum, number)` in the plane `into`.
  void multiply(std::size_t plane, const function& of, std::size_t number, std::size_t into) {
    const auto plane_of = [&](const factor& each) {
      return window{plane * each.lines * pitch_, each.lines, problem_.depth, pitch_, 1};
    };
    job bytes;
    bytes.arrays = {{factors_[0].planes, plane_of(factors_[0]), element_type::i8},
                    {factors_[1].planes, plane_of(factors_[1]).transposed(), element_type::i8}};
    formula& result = bytes.result;
    result.rows = factors_[0].lines;
    result.cols = factors_[1].lines;
    const array_ref whole_number{0, {}, element_type::i32};
    const term given = constant_term(element_type::i32, static_cast<std::int32_t>(number));
    const term_index sum = result.add({term_kind::fused, whole_number});
    result.values = {
        result.add({term_kind::apply, whole_number, {}, &of.source, 2, {sum, result.add(given)}})};
    result.outputs = {
        {sums_, {into * block_sums(), result.rows, result.cols, result.cols, 1}, element_type::u8}};

    product_problem part(bytes);
    part.turn = problem_.turn;
    if (by_wgmma_) {
      part.packed = {true, true};
      launch_tiles(out_, part, choose_tiling(part, tiles::wgmma, out_.can()),
                   families::product_wgmma);
    } else {
      tensor_means means(out_, part);
      means.wgmma = false;
      launch_narrow_product(out_, part, means);
    }
  }

  void check_block() {
    multiply(moduli_, functions::is_under, problem_.depth, 0);
    add_conversion(0,
                   {.kernel = "check_bounds",
                    .groups = divide_up(block_sums(), std::size_t{16} * 256),
                    .group_size = 256,
                    .parameters = {block_sums(), buffer_in{problem_.turn.verdict, access::update},
                                   problem_.turn.number, buffer_in{sums_, access::read}}});
  }

  void finish_block() {
    for (std::size_t plane = 0; plane < moduli_; ++plane) {
      multiply(plane, functions::remainder_of_sum, plane, plane);
    }
    const auto& [left, right] = factors_;
    out_.add({families::from_residues,
              problem_.work,
              1,
              {{"MODULI", moduli_}, {"PARTS", problem_.parts}, {"TRIANGLE", 0}}},
             {.groups = left.lines * divide_up(right.lines / problem_.parts, 256),
              .group_size = 256,
              .parameters = {left.first, right.first, left.lines, right.lines,
                             buffer_in{sums_, access::read}, buffer_in{left.norms, access::read},
                             buffer_in{right.norms, access::read},
                             parameter::each_of(problem_.parameters()),
                             buffer_in{std::nullopt, access::read}},
              .completes = left.first + right.first != 0});
  }

  command_list& out_;
  bool by_wgmma_;
  product_problem problem_;
  std::size_t moduli_;
  std::size_t pitch_;
  std::array<factor, 2> factors_;
  std::size_t sums_ = 0;
};

/// The size from which residues beat the device's other methods, if they ever do. NVIDIA's cards
/// for computing have a minor version of 0, and are quick in double. The others are quick in float.
inline std::optional<std::size_t> least_for_residues(element_type type, const capabilities& can) {
  const bool is_for_computing = can.nvidia_sm % 10 == 0 && can.nvidia_sm < 120;
  if (!can.has_mma() || (!is_for_computing && type != element_type::f64)) {
    return {};
  }
  if (!is_for_computing) {
    return 384;
  }
  if (!can.is_hopper()) {
    return 1536;
  }
  return type == element_type::f64 ? 3072 : 5632;
}

/// Whether a product is of a kind that residues take, and its sides have a harmonic mean of
/// `least`.
inline bool suits_residues(const product_problem& problem, std::size_t least) {
  const auto share = [](std::size_t size) { return 1 / static_cast<double>(size); };
  return problem.batches == 1 && problem.reduction == nullptr &&
         problem.depth <= residue_product::most_depth && problem.depth >= 256 &&
         share(problem.rows) + share(problem.cols) + share(problem.depth) <= 3 * share(least);
}

/// `precision::split`: by residues if the product is large, and else by two TF32 numbers.
inline void launch_accurate_product(command_list& out, const product_problem& problem) {
  const std::optional<std::size_t> least = least_for_residues(problem.type, out.can());
  const auto without_residues = [&] { launch_split_product(out, problem); };
  if (!least || !suits_residues(problem, *least)) {
    without_residues();
    return;
  }
  const auto by_residues = [&] {
    residue_product residues(out, problem, tensor_means(out, problem).wgmma);
    product_problem rest = problem;
    if (residues.fit(*least / 2)) {
      rest.turn = residues.launch();
    }
    launch_split_product(out, rest);
  };
  out.trial(out.device().residues_failed, by_residues, without_residues);
}

}  // namespace perch::detail
