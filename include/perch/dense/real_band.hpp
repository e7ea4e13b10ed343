/// \file
/// Makes a tridiagonal or bidiagonal matrix real, and leads its vectors back to the full matrix.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/numbers.hpp>
#include <perch/dense/reflectors.hpp>

#include <complex>
#include <cstdint>
#include <vector>

namespace perch::detail::dense {

/// A band whose elements off the diagonal are made real and not negative, by giving each row and
/// column a phase.
struct real_band {
  /// \param bidiagonal Whether the diagonal's phases are taken out too.
  real_band(const tensor& band, bool bidiagonal) {
    wide phase = 1;
    for (const wide value : downloaded_numbers(band)) {
      const bool on_diagonal = elements.size() % 2 == 0;
      numbers& phases = on_diagonal ? col_phases : row_phases;
      phases.push_back(phase);
      const bool turned = bidiagonal || !on_diagonal;
      elements.push_back(turned ? modulus_of(value) : std::real(value));
      phase = turned ? phase_of(phase * phase_of(value)) : phase;
    }
  }

  std::vector<double> elements;
  numbers row_phases, col_phases;
};

/// Gives the real vectors of a band their order, and their rows' phases.
inline void arrange_vectors(const tensor& to, const tensor& of_band,
                            const std::vector<std::uint32_t>& order, const numbers& phases) {
  gather_columns(to, of_band, uploaded(order, to.device()), numbers_like(to, phases));
}

/// The vectors of the original matrix, in `to`, from the real ones of its band.
/// \param reflected The vectors of the reflectors that led to the band.
inline void restore_vectors(const tensor& to, const tensor& of_band,
                            const std::vector<std::uint32_t>& order, const numbers& phases,
                            const tensor& reflected) {
  arrange_vectors(to, of_band, order, phases);
  const reflectors q(reflected);
  q.compute_grams();
  q.apply(to);
}

}  // namespace perch::detail::dense
