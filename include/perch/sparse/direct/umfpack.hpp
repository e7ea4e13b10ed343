/// \file
/// Sparse LU factors from UMFPACK.
#pragma once

#include <perch/expression/concepts.hpp>
#include <perch/sparse/direct/host_system.hpp>

#if __has_include(<suitesparse/umfpack.h>)
#include <suitesparse/umfpack.h>
#else
#include <umfpack.h>
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace perch::detail::direct {

/// UMFPACK sees the transpose, and so is asked to solve with the transpose of that.
template <wide_number W>
class umfpack_factors {
 public:
  static constexpr bool reads_lower_half = false;

  /// \param earlier Factors on the same pattern, whose ordering serves again, or null.
  umfpack_factors(host_system<W> a, const umfpack_factors* earlier) : a_(std::move(a)) {
    if (a_.size() == 0) {
      return;
    }
    if (a_.values.empty()) {
      check(UMFPACK_WARNING_singular_matrix);
    }
    symbolic_ = earlier != nullptr ? earlier->symbolic_ : analysed();
    std::array<double, UMFPACK_INFO> info{};
    void* made = nullptr;
    const std::int64_t status =
        is_complex
            ? umfpack_zl_numeric(a_.starts.data(), a_.columns.data(), parts(a_.values.data()),
                                 nullptr, symbolic_.get(), &made, nullptr, info.data())
            : umfpack_dl_numeric(a_.starts.data(), a_.columns.data(), parts(a_.values.data()),
                                 symbolic_.get(), &made, nullptr, info.data());
    numeric_.reset(made, [](void* old) {
      is_complex ? umfpack_zl_free_numeric(&old) : umfpack_dl_free_numeric(&old);
    });
    check(status);
    nnz_ = static_cast<std::size_t>(info[UMFPACK_LNZ] + info[UMFPACK_UNZ]) - a_.size();
    refuse_if_singular(a_, info[UMFPACK_RCOND], [&](std::vector<W>& x) { solve(x); });
  }

  [[nodiscard]] const host_system<W>& system() const { return a_; }
  [[nodiscard]] std::size_t nnz() const { return nnz_; }

  /// Replaces right sides, which lie one after another, by the solutions. UMFPACK refines each.
  void solve(std::span<W> sides) const {
    std::vector<W> b(a_.size());
    for (std::size_t first = 0; first < sides.size(); first += b.size()) {
      std::copy_n(&sides[first], b.size(), b.data());
      auto* const x = reinterpret_cast<double*>(&sides[first]);
      check(is_complex
                ? umfpack_zl_solve(UMFPACK_Aat, a_.starts.data(), a_.columns.data(),
                                   parts(a_.values.data()), nullptr, x, nullptr, parts(b.data()),
                                   nullptr, numeric_.get(), nullptr, nullptr)
                : umfpack_dl_solve(UMFPACK_Aat, a_.starts.data(), a_.columns.data(),
                                   parts(a_.values.data()), x, parts(b.data()), numeric_.get(),
                                   nullptr, nullptr));
    }
  }

 private:
  static constexpr bool is_complex = complex_element<W>;

  static const double* parts(const W* numbers) { return reinterpret_cast<const double*>(numbers); }

  static void check(std::int64_t status) {
    if (status == UMFPACK_WARNING_singular_matrix) {
      fail<numerical_error>({"the matrix is singular: its LU factorization has a zero pivot"});
    }
    if (status == UMFPACK_ERROR_out_of_memory) {
      fail<out_of_memory>({"the host has no room for the sparse LU factors"});
    }
    if (status < 0) {
      fail<error>({"UMFPACK failed with the status -", static_cast<std::size_t>(-status)});
    }
  }

  [[nodiscard]] std::shared_ptr<void> analysed() const {
    // As CHOLMOD does, it tries nested dissection where minimum degree fills in much.
    std::array<double, UMFPACK_CONTROL> control{};
    umfpack_dl_defaults(control.data());
    control[UMFPACK_ORDERING] = UMFPACK_ORDERING_CHOLMOD;
    const auto size = static_cast<std::int64_t>(a_.size());
    void* made = nullptr;
    check(is_complex
              ? umfpack_zl_symbolic(size, size, a_.starts.data(), a_.columns.data(),
                                    parts(a_.values.data()), nullptr, &made, control.data(),
                                    nullptr)
              : umfpack_dl_symbolic(size, size, a_.starts.data(), a_.columns.data(),
                                    parts(a_.values.data()), &made, control.data(), nullptr));
    return {made, [](void* old) {
              is_complex ? umfpack_zl_free_symbolic(&old) : umfpack_dl_free_symbolic(&old);
            }};
  }

  host_system<W> a_;
  std::shared_ptr<void> symbolic_;
  std::shared_ptr<void> numeric_;
  std::size_t nnz_ = 0;
};

}  // namespace perch::detail::direct
