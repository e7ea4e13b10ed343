/// \file
/// Takes a Hessenberg matrix to Schur form, by the small-bulge multishift QR iteration.
///
/// The host and the device take turns. The host deflates what it can in a window at the end of the
/// active block, and the device sweeps that block with the window's other eigenvalues as shifts.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/general/early_deflation.hpp>
#include <perch/dense/general/host_numbers.hpp>
#include <perch/dense/numbers.hpp>
#include <perch/error.hpp>
#include <perch/evaluation/schur_launches.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace perch::detail::dense::general {

/// How the work is shared between the host and a device.
struct iteration_plan {
  explicit iteration_plan(const tensor& like)
      : host_rows(is_complex(like.type.element) ? 48 : 75),
        most_rows(iterated_block::most_window_rows(like)) {}

  std::size_t host_rows;  ///< The host finishes a matrix of up to so many rows by itself.
  std::size_t most_rows;

  /// A window that deflates this share of its rows is followed by another, rather than a sweep.
  static constexpr double good_yield = 0.2;

  /// The rows of the window at the end of so many.
  [[nodiscard]] std::size_t window_for(std::size_t rows) const {
    if (rows <= host_rows) {
      return rows;
    }
    const double best = 32 + 16 * static_cast<double>(rows) / 1024;
    return std::min(static_cast<std::size_t>(best), most_rows);
  }
};

template <host_number S>
class qr_iteration {
 public:
  /// \param stack A column-major Hessenberg matrix whose largest element is about one, under at
  ///   least one further row. If the plan leaves it to the host, it need not be Hessenberg.
  /// \param whole Whether to make the Schur form, and transform the further rows, or only to find
  ///   the eigenvalues.
  /// \param patience The most sweeps from one deflation to the next.
  qr_iteration(tensor stack, bool whole, int patience)
      : stack_(std::move(stack)),
        h_(block_of(stack_, {stack_.at.rows - stack_.at.cols})),
        whole_(whole),
        patience_(patience),
        plan_(h_),
        strict_(needs_double(h_.type.element) ? tolerance::of<double>() : tolerance::of<float>()),
        end_(h_.at.rows),
        values_(end_) {}

  /// \return The eigenvalues, in the order of the diagonal.
  /// \throws numerical_error if the iteration does not converge.
  numbers run() && {
    while (end_ > 0) {
      const std::size_t rows = plan_.window_for(end_);
      const std::size_t top = end_ - rows;
      std::vector<S> memory(similarity<S>::elements_for(rows));
      const similarity<S> form(memory.data(), static_cast<int>(rows));
      const S link = fetch_window(form, top);
      reduce_to_hessenberg(form, form.size());
      const bool is_stuck = stalled_ % 6 == 5;
      std::vector<double_shift<S>> shifts;
      if (is_stuck) {
        shifts = exceptional_shifts(form);
      }
      if (!reduce_to_schur(form, strict_, patience_)) {
        give_up();
      }
      const int kept = sort_out_converged(form, link, accepted_);
      const int deflated = form.size() - kept;
      if (!is_stuck || deflated > 0) {
        shifts = shifts_from(form, kept);
      }
      if (deflated > 0) {
        note_values(form, kept, top);
        const S folded = fold_spike(form, kept, link);
        store_window(form, folded, top);
        end_ = top + static_cast<std::size_t>(kept);
        stalled_ = 0;
      } else if (++stalled_ > patience_) {
        give_up();
      }
      const bool fits_window = end_ - low_ <= plan_.window_for(end_);
      if (!fits_window && deflated < iteration_plan::good_yield * form.size()) {
        sweep(shifts);
      }
    }
    return std::move(values_);
  }

 private:
  [[noreturn]] void give_up() const {
    fail<numerical_error>({"the QR iteration did not converge: ", end_, " of the ", values_.size(),
                           " eigenvalues were not found"});
  }

  /// Fills `form` with the window from row `top` on, and finds where the active block starts.
  /// \return The element to the left of the window, or zero if that is negligible.
  S fetch_window(const similarity<S>& form, std::size_t top) {
    const auto rows = static_cast<std::size_t>(form.size());
    const std::size_t band_size = top == 0 ? 0 : 3 * (top + 1);
    const tensor packed =
        allocate_tensor(h_.device(), {h_.type.element, 1}, band_size + rows * rows, 1);
    // Each column's diagonal element, between its two neighbours.
    const window band{h_.at.offset - 1, 3, band_size / 3, 1, h_.at.across + 1};
    copy_part({packed.data, {0, 3, band.cols, 1, 3}, h_.type}, {h_.data, band, h_.type});
    copy_part({packed.data, {band_size, rows, rows, 1, rows}, h_.type},
              block_of(h_, {top, end_}, {top, end_}));
    const std::vector<S> elements = fetched<S>(packed);
    for (std::size_t j = 0; j < rows; ++j) {
      std::copy_n(&elements[band_size + j * rows], rows, &form.t(0, static_cast<int>(j)));
    }

    // After many sweeps in vain, an element need only be small beside the whole matrix.
    constexpr int strict_sweeps = 15;
    accepted_ = {strict_.relative, stalled_ < strict_sweeps ? strict_.absolute : strict_.relative};
    const auto block_above = [&](std::size_t row) {
      const S* const at = &elements[3 * row - 2];
      return two_by_two<S>{at[0], at[2], at[1], at[3]};
    };
    low_ = top;
    while (low_ > 0 && !block_above(low_).decouples(accepted_)) {
      --low_;
    }
    if (low_ > 0 && block_above(low_).c != S(0)) {
      set_zero(block_of(h_, {low_, low_ + 1}, {low_ - 1, low_}));
    }
    return low_ == top ? S(0) : block_above(top).c;
  }

  /// Notes the eigenvalues from row `first` of the window on.
  void note_values(const similarity<S>& form, int first, std::size_t top) {
    for (int end = form.size(); end > first;) {
      const int rows = rows_of_block_before(form, end);
      end -= rows;
      wide* const values = &values_[top + static_cast<std::size_t>(end)];
      values[0] = form.t(end, end);
      if (rows == 2) {
        values[0].imag(eigenvalue_pair(two_by_two<S>::at(form, end)).imaginary);
        values[1] = std::conj(values[0]);
      }
    }
  }

  /// Writes the window back, and applies its transformation to the rest of the stack.
  void store_window(const similarity<S>& form, S link, std::size_t top) const {
    if (!whole_ && low_ == top) {
      return;
    }
    // The unitary matrix, the column to the left of the window, and the window.
    const auto rows = static_cast<std::size_t>(form.size());
    std::vector<S> columns((2 * rows + 1) * rows);
    columns[rows * rows] = link;
    for (std::size_t j = 0; j < rows; ++j) {
      std::copy_n(&form.q(0, static_cast<int>(j)), rows, &columns[j * rows]);
      std::copy_n(&form.t(0, static_cast<int>(j)), rows, &columns[(rows + 1 + j) * rows]);
    }
    const tensor sent = sent_like(h_, columns, rows);
    const std::size_t left = top == 0 ? 0 : top - 1;
    copy_part(block_of(h_, {top, end_}, {left, end_}),
              block_of(sent, all, {sent.at.cols - (end_ - left)}));
    active().transform_around(sent);
  }

  static std::vector<double_shift<S>> exceptional_shifts(const similarity<S>& form) {
    std::vector<double_shift<S>> shifts;
    for (int row = form.size() - 1; row >= 2; row -= 2) {
      shifts.push_back(double_shift<S>::exceptional(form, row));
    }
    return shifts;
  }

  void sweep(const std::vector<double_shift<S>>& shifts) const {
    std::vector<S> columns;
    for (const double_shift<S>& shift : shifts) {
      columns.insert(columns.end(), {shift.first, shift.second, S(shift.imaginary)});
    }
    active().sweep(sent_like(h_, columns, 3));
  }

  [[nodiscard]] iterated_block active() const { return {stack_, low_, end_, !whole_}; }

  tensor stack_;
  tensor h_;
  bool whole_;
  int patience_;
  iteration_plan plan_;
  tolerance strict_;
  tolerance accepted_ = strict_;
  std::size_t low_ = 0;  ///< The first row of the active block.
  std::size_t end_;      ///< The eigenvalues from here on have been found.
  int stalled_ = 0;      ///< Sweeps since the last deflation.
  numbers values_;
};

}  // namespace perch::detail::dense::general
