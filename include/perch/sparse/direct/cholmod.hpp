/// \file
/// Sparse Cholesky factors from CHOLMOD.
#pragma once

#include <perch/expression/concepts.hpp>
#include <perch/sparse/direct/host_system.hpp>

#if __has_include(<suitesparse/cholmod.h>)
#include <suitesparse/cholmod.h>
#else
#include <cholmod.h>
#endif

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace perch::detail::direct {

/// CHOLMOD's settings and workspace. Each call has its own, so that threads can share factors.
class cholmod_session {
 public:
  cholmod_session() {
    cholmod_l_start(&common_);
    common_.print = 0;
    common_.final_ll = 1;  // Its other form, L D L', accepts indefinite matrices.
  }

  cholmod_session(const cholmod_session&) = delete;
  cholmod_session& operator=(const cholmod_session&) = delete;
  ~cholmod_session() { cholmod_l_finish(&common_); }

  [[nodiscard]] cholmod_common* get() { return &common_; }

  void check() const {
    if (common_.status == CHOLMOD_OUT_OF_MEMORY || common_.status == CHOLMOD_TOO_LARGE) {
      fail<out_of_memory>({"the host has no room for the sparse Cholesky factor"});
    }
    if (common_.status < 0) {
      fail<error>({"CHOLMOD failed with the status -", static_cast<std::size_t>(-common_.status)});
    }
  }

  [[nodiscard]] std::shared_ptr<cholmod_factor> owned(cholmod_factor* made) const {
    check();
    return {made,
            [](cholmod_factor* old) { cholmod_l_free_factor(&old, cholmod_session().get()); }};
  }

 private:
  cholmod_common common_{};
};

/// CHOLMOD sees the upper half of the transpose, which is the conjugate of the matrix.
template <wide_number W>
class cholmod_factors {
 public:
  static constexpr bool reads_lower_half = true;

  /// \param earlier Factors on the same pattern, whose ordering serves again, or null.
  cholmod_factors(host_system<W> a, const cholmod_factors* earlier) : a_(std::move(a)) {
    if (a_.size() == 0) {
      return;
    }
    if (a_.values.empty()) {
      refuse_row(0);
    }
    if constexpr (complex_element<W>) {
      for (W& value : a_.values) {
        value = std::conj(value);
      }
    }
    cholmod_sparse upper = described();
    cholmod_session session;
    symbolic_ = earlier != nullptr ? earlier->symbolic_
                                   : session.owned(cholmod_l_analyze(&upper, session.get()));
    factor_ = session.owned(cholmod_l_copy_factor(symbolic_.get(), session.get()));
    cholmod_l_factorize(&upper, factor_.get(), session.get());
    session.check();
    if (factor_->minor < a_.size()) {
      refuse_row(static_cast<const std::int64_t*>(factor_->Perm)[factor_->minor]);
    }
    refuse_if_singular(a_, cholmod_l_rcond(factor_.get(), session.get()),
                       [&](std::vector<W>& x) { solve(x); });
  }

  [[nodiscard]] const host_system<W>& system() const { return a_; }

  [[nodiscard]] std::size_t nnz() const {
    if (!factor_) {
      return 0;
    }
    const auto* const counts = static_cast<const std::int64_t*>(factor_->ColCount);
    return static_cast<std::size_t>(std::accumulate(counts, counts + a_.size(), std::int64_t{0}));
  }

  /// Replaces right sides, which lie one after another, by the solutions.
  void solve(std::span<W> sides) const {
    if (sides.empty()) {
      return;
    }
    cholmod_dense b{};
    b.nrow = b.d = a_.size();
    b.ncol = sides.size() / a_.size();
    b.nzmax = sides.size();
    b.x = sides.data();
    b.xtype = number_kind;
    b.dtype = CHOLMOD_DOUBLE;
    cholmod_session session;
    cholmod_dense* x = cholmod_l_solve(CHOLMOD_A, factor_.get(), &b, session.get());
    session.check();
    std::copy_n(static_cast<const W*>(x->x), sides.size(), sides.data());
    cholmod_l_free_dense(&x, session.get());
  }

 private:
  static constexpr int number_kind = complex_element<W> ? CHOLMOD_COMPLEX : CHOLMOD_REAL;

  [[noreturn]] static void refuse_row(std::int64_t row) {
    fail<numerical_error>({"the matrix is not positive definite: its pivot for row ",
                           static_cast<std::size_t>(row), " is not positive"});
  }

  [[nodiscard]] cholmod_sparse described() {
    cholmod_sparse made{};
    made.nrow = made.ncol = a_.size();
    made.nzmax = a_.values.size();
    made.p = a_.starts.data();
    made.i = a_.columns.data();
    made.x = a_.values.data();
    made.stype = 1;
    made.itype = CHOLMOD_LONG;
    made.xtype = number_kind;
    made.dtype = CHOLMOD_DOUBLE;
    made.sorted = made.packed = 1;
    return made;
  }

  host_system<W> a_;
  std::shared_ptr<cholmod_factor> symbolic_;
  std::shared_ptr<cholmod_factor> factor_;
};

}  // namespace perch::detail::direct
