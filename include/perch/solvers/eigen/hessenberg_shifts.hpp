/// \file
/// The implicit QR steps by which Arnoldi's method restarts, on the host.
#pragma once

#include <perch/solvers/rotation.hpp>
#include <perch/solvers/untyped/arithmetic.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <utility>
#include <vector>

namespace perch::detail::iterative {

/// A Hessenberg matrix H under similarities, and the unitary Q that makes it `adjoint(Q) H Q`.
class shifted_hessenberg {
 public:
  /// \param columns Of a square matrix.
  shifted_hessenberg(std::vector<std::vector<number>> columns, double epsilon)
      : h(std::move(columns)), q(h.size(), std::vector<number>(h.size())), epsilon_(epsilon) {
    for (std::size_t k = 0; k < q.size(); ++k) {
      q[k][k] = 1;
    }
  }

  /// Takes a step on each part between negligible entries below the diagonal.
  /// \param with_conjugate Whether to take that step too, which keeps a real matrix real.
  void apply(number shift, bool with_conjugate) {
    for (std::size_t first = 0, end = 1; end <= h.size(); ++end) {
      if (end == h.size() ||
          std::abs(at(end, end - 1)) <=
              epsilon_ * (std::abs(at(end, end)) + std::abs(at(end - 1, end - 1)))) {
        if (end < h.size()) {
          at(end, end - 1) = 0;
        }
        chase(first, end, shift, with_conjugate);
        first = end;
      }
    }
  }

  std::vector<std::vector<number>> h;  ///< By columns.
  std::vector<std::vector<number>> q;  ///< By columns.

 private:
  number& at(std::size_t i, std::size_t j) { return h[j][i]; }

  void chase(std::size_t first, std::size_t end, number shift, bool with_conjugate) {
    if (end - first < 2) {
      return;
    }
    number top = at(first, first) - shift;
    number below = at(first + 1, first);
    if (with_conjugate) {
      const number third = end - first > 2 ? below * at(first + 2, first + 1) : 0;
      top = std::norm(top) + at(first, first + 1) * below;
      below *= at(first, first) + at(first + 1, first + 1) - 2 * shift.real();
      if (end - first > 2) {
        rotate(first + 1, rotation<number>::zeroing(below, third));
      }
    }
    rotate(first, rotation<number>::zeroing(top, below));
    for (std::size_t j = first; j + 2 < end; ++j) {
      for (std::size_t i = std::min(j + 3, end - 1); i > j + 1; --i) {
        number above = at(i - 1, j);
        rotate(i - 1, rotation<number>::zeroing(above, at(i, j)));
        at(i, j) = 0;
      }
    }
  }

  /// Turns rows and columns `i` and `i + 1`.
  void rotate(std::size_t i, const rotation<number>& turn) {
    const rotation<number> back{std::conj(turn.c), std::conj(turn.s)};
    for (std::vector<number>& column : h) {
      turn.apply(column[i], column[i + 1]);
    }
    for (std::size_t k = 0; k < h.size(); ++k) {
      back.apply(h[i][k], h[i + 1][k]);
      back.apply(q[i][k], q[i + 1][k]);
    }
  }

  double epsilon_;
};

}  // namespace perch::detail::iterative
