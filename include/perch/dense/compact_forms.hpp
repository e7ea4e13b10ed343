/// \file
/// QR factors that are packed into one matrix, and tridiagonal matrices that are given by their
/// diagonals. ViennaCL's forms in `porting/decompositions.hpp` rest on these.
#pragma once

#include <perch/dense/typed.hpp>

#include <vector>

namespace perch {
namespace detail::dense {

/// R, and below it the reflectors' vectors without their leading ones. Each reflector is
/// `I - weight v adjoint(v)`.
PERCH_DECL tensor packed_qr(const statement& a, std::vector<double>& weights);

/// `Q b`, or `adjoint(Q) b`, for the reflectors of a `packed_qr`. It is in a new workspace.
PERCH_DECL tensor times_packed_q(const statement& packed, const std::vector<double>& weights,
                                 bool adjoint, const statement& b, device_context& device);

/// A real symmetric matrix. `beside[i]` joins rows `i - 1` and `i`, so the first does not count.
struct tridiagonal_matrix {
  std::vector<double> diagonal;
  std::vector<double> beside;
};

/// The vectors are the `right` ones. Without them, it needs only memory for a few vectors.
PERCH_DECL decomposition decompose_tridiagonal(const tridiagonal_matrix& a, element_type type,
                                               device_context& device, bool with_vectors);

}  // namespace detail::dense
}  // namespace perch
