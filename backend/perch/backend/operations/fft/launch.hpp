/// \file
/// Chooses the passes of a transform: one if a row fits a tile, one for each digit of a longer row,
/// and a convolution by Bluestein's method if the length has a large prime factor.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/fft/lengths.hpp>
#include <perch/backend/operations/fft/operation.hpp>
#include <perch/backend/operations/fft/pass.hpp>
#include <perch/backend/operations/fft/tiles.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* fft_chirp =
#include <perch/kernels/fft/chirp.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family fft_chirp{
    "fft_chirp", {"chirp"}, {sources::fft_roots, sources::fft_chirp}};

}  // namespace families

/// Whether neighbours in memory belong to neighbouring rows of the transform, and enough rows are
/// there to make use of that.
inline bool lies_across(bool crosses_formula, const job& work, std::size_t rows) {
  return crosses_formula != work.turned && rows >= 4;
}

/// The job as one pass, as if a row of any length fitted a tile.
inline fourier_pass whole_pass(const job& work, const fourier_form& form) {
  const auto along = [&](const formula& part) { return work.turned ? part.rows : part.cols; };
  const std::size_t inputs = along(work.body);
  const std::size_t outputs = along(work.result);
  const std::size_t rows = work.turned ? work.result.cols : work.result.rows;
  const std::size_t size = form.length.value_or(form.is_inverse() ? outputs : inputs);
  const fourier_crop crop = form.crop.value_or(fourier_crop{});
  const std::size_t blocks = divide_up(outputs, size - crop.discard);

  fourier_pass pass{&work, work.body.type()};
  pass_flags& is = pass.is;
  if (!work.arrays.empty()) {
    is.filter = filter_place::memory;
    pass.filter = work.arrays.front().slot;
    pass.filter_at = work.arrays.front().at;
  } else if (work.body.values.size() > 1) {
    is.filter = filter_place::body;
  }
  const bool filters = is.filter != filter_place::none;
  is.real_result = form.kind == fourier_kind::real_inverse;
  is.half_operand = is.real_result && !filters;
  is.blocked = blocks > 1 || crop.lead != 0;
  is.padded = is.blocked || inputs < (is.half_operand ? size / 2 + 1 : size);
  is.cropped = is.blocked || outputs != size;
  is.turned = work.turned;

  const int crossing = work.body.loads_running(true) - work.body.loads_running(false);
  is.store_across = !is.blocked && lies_across(false, work, rows);
  is.load_across =
      crossing == 0 ? is.store_across : !is.blocked && lies_across(crossing > 0, work, rows);
  is.filter_across = pass.filter ? pass.filter_at.runs_down() : filters && is.load_across;

  pass.stores_result = true;
  pass.rows = {0, rows * blocks, blocks};
  pass.digit = {0, static_cast<std::uint32_t>(size), 1, 1, static_cast<std::uint32_t>(size)};
  pass.extents = {inputs, outputs, crop.lead};
  pass.discard = crop.discard;
  if (form.is_inverse()) {
    pass.entry_sign = filters ? 1.F : -1.F;
    pass.exit_scale = {1 / static_cast<double>(size), -1 / static_cast<double>(size)};
  }
  return pass;
}

class fourier_launcher {
 public:
  fourier_launcher(command_list& out, const fourier_limits& limits)
      : out_(out), limits_(limits), passes_(out, limits) {}

  void launch(fourier_pass whole, bool is_real) {
    const std::size_t size = whole.digit.size;
    if (!is_smooth(size, limits_.largest_prime)) {
      chirp(whole);
    } else if (is_real && size % 2 == 0 && size / 2 <= longest_for(whole)) {
      whole.is.paired = true;
      whole.is.cropped = whole.is.cropped && whole.is.real_result;
      whole.digit.length /= 2;
    }
    launch_rows(whole);
  }

 private:
  /// A CPU's tile always has enough lines to fill a cache line.
  [[nodiscard]] std::size_t longest_for(const fourier_pass& whole) const {
    const bool across = whole.is.load_across || whole.is.store_across;
    return across && !out_.can().is_cpu ? limits_.longest_across : limits_.longest;
  }

  /// Turns a transform into a convolution with a chirp, whose spectrum is computed first.
  void chirp(fourier_pass& whole) {
    const std::size_t size = whole.digit.size;
    const std::size_t padded = padded_length(2 * size - 1);
    whole.digit.length = static_cast<std::uint32_t>(padded);
    whole.chirp = out_.add_scratch(padded * limits_.point_bytes);
    whole.filter = out_.add_scratch(padded * limits_.point_bytes);
    whole.filter_at = {0, 1, padded, 0, 1};
    whole.is.filter = filter_place::memory;
    whole.is.chirped = whole.is.cropped = true;
    whole.exit_scale = {whole.exit_scale[0] / static_cast<double>(padded),
                        -whole.exit_scale[1] / static_cast<double>(padded)};

    const std::size_t group = out_.can().is_cpu ? 1 : out_.tuned().group;
    const std::size_t run = out_.can().is_cpu ? 4096 : 1;
    out_.add({families::fft_chirp,
              whole.type,
              1,
              {{"IN_DOUBLE", needs_double(whole.type)}, {"GROUP", group}}},
             {.groups = divide_up(padded, group * run),
              .group_size = group,
              .parameters = {size, padded, run, buffer_in{whole.chirp, access::overwrite}},
              .is_short = padded <= 1 << 16});

    fourier_pass spectrum{nullptr, whole.type};
    spectrum.digit = whole.digit;
    spectrum.source = whole.chirp;
    spectrum.sink = whole.filter;
    spectrum.scratch_at = whole.filter_at;
    launch_rows(spectrum);
  }

  /// Long rows go through scratch memory, in batches that keep it small.
  void launch_rows(fourier_pass whole) {
    const std::size_t length = whole.digit.length;
    const std::size_t rows = whole.rows.count;
    const bool fits = length <= longest_for(whole);
    const std::size_t batch = fits ? (std::size_t{1} << 31) / length : rows_in_scratch(whole);
    for (std::size_t first = 0; first < rows; first += batch) {
      whole.rows.first = first;
      whole.rows.count = std::min(batch, rows - first);
      if (fits) {
        passes_.launch(whole);
      } else {
        launch_digits(whole);
      }
    }
  }

  /// Scratch takes no more than the rows would as complex numbers, nor than it needs to keep the
  /// device busy.
  [[nodiscard]] std::size_t rows_in_scratch(const fourier_pass& whole) const {
    constexpr std::size_t ample = 256 << 20;
    const std::size_t data = whole.rows.count * whole.digit.size * limits_.point_bytes;
    const std::size_t row_bytes = whole.digit.length * limits_.point_bytes;
    const std::size_t rows =
        affordable(out_, std::min({data, out_.can().buffer_bytes, ample}) / row_bytes, row_bytes);
    if (rows >= whole.rows.count) {
      return whole.rows.count;
    }
    constexpr std::size_t whole_tiles = 32;
    return rows > whole_tiles ? rows / whole_tiles * whole_tiles : rows;
  }

  void launch_digits(const fourier_pass& whole) {
    const std::size_t bytes = whole.rows.count * whole.digit.length * limits_.point_bytes;
    if (bytes > scratch_bytes_) {
      scratch_ = out_.add_scratch(bytes);
      scratch_bytes_ = bytes;
    }
    const factor_list lengths = balanced_factors(whole.digit.length, limits_.longest_across);
    for (std::size_t digit = 0; digit < lengths.count; ++digit) {
      passes_.launch(digit_pass(whole, lengths, digit, false));
    }
    if (whole.is.filter != filter_place::none) {
      for (std::size_t digit = lengths.count - 1; digit-- > 0;) {
        passes_.launch(digit_pass(whole, lengths, digit, true));
      }
    }
  }

  [[nodiscard]] fourier_pass digit_pass(const fourier_pass& whole, const factor_list& lengths,
                                        std::size_t digit, bool returning) const {
    const std::size_t length = whole.digit.length;
    fourier_pass pass = whole;
    std::size_t stride = length / lengths.values[digit];
    pass.digit.parts = static_cast<std::uint32_t>(stride);
    for (std::size_t outer = 0; outer < digit; ++outer) {
      pass.digit.outer_lengths |= std::uint64_t{lengths.values[outer]} << (16 * outer);
      stride /= lengths.values[outer];
    }
    pass.digit.length = static_cast<std::uint32_t>(lengths.values[digit]);
    pass.digit.stride = static_cast<std::uint32_t>(stride);

    const bool outermost = digit == 0;
    const bool innermost = digit + 1 == lengths.count;
    const bool filters = whole.is.filter != filter_place::none;
    const bool is_first = outermost && !returning;
    const bool is_last = filters ? returning && outermost : innermost;
    const filter_place filter = innermost ? whole.is.filter : filter_place::none;
    pass.source = is_first ? whole.source : scratch_;
    pass.sink = is_last ? whole.sink : scratch_;
    pass.stores_result = is_last;

    pass_flags& is = pass.is;
    if (!is_first && !is_last && filter != filter_place::body) {
      pass.work = nullptr;
      is = {.real_result = innermost && whole.is.real_result && !whole.is.chirped,
            .blocked = innermost && whole.is.blocked};
    }
    is.outermost = outermost;
    is.innermost = innermost;
    is.returning = returning;
    is.filter = filter;

    // Scratch memory lies as the result does. Only the innermost digit can run along it.
    is.tiles_of_rows = whole.is.store_across;
    is.load_across = is.tiles_of_rows || !innermost;
    is.store_across = is.load_across || is_last;
    is.filter_across = filter != filter_place::none;
    pass.scratch_at = dense_window(whole.rows.count, length, is.tiles_of_rows);
    return pass;
  }

  command_list& out_;
  fourier_limits limits_;
  pass_launcher passes_;
  std::optional<std::size_t> scratch_;
  std::size_t scratch_bytes_ = 0;
};

/// Hopper's large tiles need more local memory than it admits to, so their build is a trial.
inline void launch_fourier(command_list& out, const job& work, const fourier_form& form) {
  const fourier_pass whole = whole_pass(work, form);
  const auto launch = [&](bool large) {
    fourier_launcher(out, fourier_limits_for(out.can(), whole.type, large))
        .launch(whole, form.is_real());
  };
  out.trial(
      out.can().is_hopper(), out.device().large_tiles_failed, [&] { launch(true); },
      [&] { launch(false); });
}

}  // namespace perch::detail
