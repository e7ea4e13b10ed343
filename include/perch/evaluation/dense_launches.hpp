/// \file
/// The dense solvers' kernels, as functions of tensors. This is the algorithms' one way to their
/// launchers, which know memory but not tensors. Each runs on the device of what it writes.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/backend/operations/dense/batched.hpp>
#include <perch/backend/operations/dense/bisect.hpp>
#include <perch/backend/operations/dense/cholesky.hpp>
#include <perch/backend/operations/dense/compress.hpp>
#include <perch/backend/operations/dense/factor.hpp>
#include <perch/backend/operations/dense/lu_panel.hpp>
#include <perch/backend/operations/dense/merge.hpp>
#include <perch/backend/operations/dense/pivot_columns.hpp>
#include <perch/backend/operations/dense/qr_panel.hpp>
#include <perch/backend/operations/dense/relay.hpp>
#include <perch/backend/operations/dense/stripes.hpp>
#include <perch/backend/operations/dense/tridiagonalize.hpp>
#include <perch/backend/operations/dense/whole.hpp>
#include <perch/evaluation/tensor.hpp>

#include <algorithm>
#include <cstddef>

namespace perch::detail::dense {

/// The elements on `device`, in a replica if it is not their owner.
inline resident placed(const tensor& elements, device_context& device) {
  if (!elements.data) {
    return {};
  }
  return {&device, elements.data->read_on(device, elements.data->whole()).held, elements.at,
          elements.type.element};
}

inline resident placed(const tensor& elements) { return placed(elements, elements.device()); }

/// The same for a list that may be null.
inline resident placed(const tensor* list, device_context& device) {
  return list != nullptr ? placed(*list, device) : resident();
}

/// Makes a replica of all of `elements` now, unless `device` has them.
inline void replicate(const tensor& elements, device_context& device) { placed(elements, device); }

/// What a copy does to each row, or to each column. Either list may be null.
struct scaling_lists {
  const tensor* factors;
  const tensor* exponents;
};

/// \param order For each row, the one from which it is copied, or null.
inline void copy_scaled(const tensor& to, const tensor& from, part taken, const tensor* order,
                        scaling_lists rows, scaling_lists cols) {
  device_context& device = to.device();
  launch_copy(placed(to), placed(from, device), taken, placed(order, device),
              {placed(rows.factors, device), placed(rows.exponents, device)},
              {placed(cols.factors, device), placed(cols.exponents, device)});
}

/// For a product that `is_small_product`.
inline void multiply_small(const tensor& c, bool subtracts, const tensor& a, bool a_conjugated,
                           const tensor& b, bool b_conjugated) {
  launch_small_product(placed(c), subtracts, placed(a, c.device()), a_conjugated,
                       placed(b, c.device()), b_conjugated);
}

/// For a matrix that `is_small_to_measure`.
inline void measure_small(const tensor& sizes, const tensor& a, measure kind) {
  launch_measure(placed(sizes), placed(a), kind);
}

inline bool is_small_to_substitute(const tensor& b) {
  return b.at.rows <= std::max(most_tall_rows(b.device(), b.type.element, b.at.cols), leaf);
}

inline void substitute_small(const tensor& t, const triangle_form& form, const tensor& b) {
  launch_substitution(placed(t, b.device()), form, placed(b));
}

inline bool suits_relay(const tensor& b) { return suits_relay(b.device().link.can, b.at); }

/// \param zeros Has the `relay_elements` of `b`.
inline void substitute_in_relay(const tensor& t, const triangle_form& form, const tensor& b,
                                const tensor& zeros) {
  launch_relay(placed(t, b.device()), form, placed(b), placed(zeros));
}

/// Whether `substitute_pair` can give these unknowns.
inline bool is_small_for_pair(const tensor& x) {
  return !x.at.empty() && x.at.rows <= most_tall_rows(x.device(), x.type.element, x.at.cols);
}

/// Solves with a lower triangle and then a `second` one. The rest is as in `tall_substitution`.
inline void substitute_pair(const tensor& t, const triangle_form& lower, second_triangle second,
                            const tensor& given, const tensor* order, const tensor& x,
                            const tensor& sizes) {
  device_context& device = x.device();
  tall_substitution{placed(t, device),     lower,        placed(given, device), second,
                    placed(order, device), placed(sizes)}
      .launch(placed(x));
}

/// The columns that a factorization of `size` columns finishes before it updates the rest.
inline std::size_t block_width(const device_context& device, std::size_t size) {
  return block_for(device.link.can, size);
}

/// Overwrites the upper triangle of a block no wider than a panel with its Cholesky factor.
inline void factorize_small_cholesky(const tensor& a) { launch_cholesky_leaf(placed(a)); }

inline bool goes_by_tiles(const tensor& a) { return goes_by_tiles(placed(a)); }

inline cholesky_launcher cholesky_launcher_of(const tensor& a, const tensor& zeros,
                                              const tensor& roots) {
  return {placed(a), placed(zeros), placed(roots)};
}

inline bool spares_cholesky_copy(const tensor& a) { return spares_cholesky_copy(placed(a)); }

inline void finish_rows(cholesky_launcher& launcher, std::size_t first, std::size_t end,
                        const tensor& given) {
  launcher.finish_rows(first, end, placed(given));
}

/// Whether the three functions after this one are the quickest way.
inline bool is_small_to_factorize(const tensor& a) {
  return !a.at.empty() &&
         std::max(a.at.rows, a.at.cols) <= most_factorized_whole(a.device().link.can);
}

inline void factorize_whole_lu(const tensor& a, const tensor& exchanges, bool pivoting) {
  launch_whole_lu(placed(a), placed(exchanges), pivoting);
}

inline void factorize_whole_cholesky(const tensor& a) { launch_whole_cholesky(placed(a)); }

/// The tensors are those of `householder`, and `width` is that of its blocks.
inline void factorize_whole_qr(const tensor& a, const tensor& corners, const tensor& grams,
                               std::size_t width) {
  launch_whole_qr(placed(a), placed(corners), placed(grams), width);
}

inline bool goes_by_stripes(const tensor& a) {
  return a.at.rows <= most_striped_rows(a.device().link.can, a.type.element);
}

/// \param zeros Has the `stripe_counter_elements`.
inline void factorize_striped_cholesky(const tensor& lower, const tensor& given,
                                       const tensor& zeros) {
  stripe_launcher(cholesky_stripes_family, placed(lower))
      .factorize("cholesky_stripes", placed(zeros), {placed(given)});
}

/// \param rows Those of `a`, with the columns before it.
inline void factorize_striped_lu(const tensor& a, const tensor& rows, const tensor& exchanges,
                                 bool pivoting, const tensor& zeros) {
  const stripe_launcher launcher(lu_stripes_family, placed(a));
  launcher.factorize("eliminate_stripes", placed(zeros),
                     {pivoting, {placed(exchanges), access::update}});
  if (pivoting) {
    launcher.exchange_before(placed(rows), placed(exchanges));
  }
}

inline bool suits_striped_qr(const tensor& a) { return suits_striped_qr(placed(a)); }

/// As `factorize_whole_qr`.
/// \param zeros Has the `stripe_counter_elements`.
inline void factorize_striped_qr(const tensor& a, const tensor& corners, const tensor& grams,
                                 std::size_t width, const tensor& zeros) {
  stripe_launcher(qr_stripes_family, placed(a))
      .factorize("reflect_stripes", placed(zeros),
                 {width, {placed(corners), access::overwrite}, {placed(grams), access::overwrite}});
}

inline bool is_small_to_tridiagonalize(const tensor& a) {
  return a.at.rows <= most_tridiagonalized_whole(a.device().link.can);
}

/// \param scratch Column-major, with the rows of `a` and two columns.
inline void tridiagonalize_whole(const tensor& a, const tensor& band, const tensor& scratch) {
  launch_whole_tridiagonalization(placed(a), placed(band), placed(scratch));
}

inline bool is_small_to_bidiagonalize(const tensor& a) {
  return a.at.rows <= most_bidiagonalized_whole(a.device().link.can);
}

inline void bidiagonalize_whole(const tensor& a, const tensor& adjoint, const tensor& band) {
  launch_whole_bidiagonalization(placed(a), placed(adjoint), placed(band));
}

inline std::size_t most_rest_rows(const tensor& a, bool bidiagonal) {
  return most_rest_rows(placed(a), bidiagonal);
}

inline void tridiagonalize_rest(const tensor& a, std::size_t last, const tensor& band,
                                const tensor& scratch, const tensor& zero) {
  launch_tridiagonalize_rest(placed(a), last, placed(band), placed(scratch), placed(zero));
}

inline void bidiagonalize_rest(const tensor& a, const tensor& adjoint, std::size_t first,
                               const tensor& band, const tensor& scratch, const tensor& zero) {
  launch_bidiagonalize_rest(placed(a), placed(adjoint), first, placed(band), placed(scratch),
                            placed(zero));
}

inline void compress_rows(const tensor& r, const tensor& a, const tensor& b) {
  launch_compression(placed(r), placed(a, r.device()), placed(b, r.device()));
}

inline std::size_t mailbox_elements_for(const tensor& a) {
  return mailbox_elements(a.device().link.can, a.at.rows);
}

inline bool suits_lu_look_ahead(const tensor& rest) { return suits_lu_look_ahead(placed(rest)); }

inline std::size_t reflector_block_width(device_context& device, std::size_t count) {
  return reflector_block_for(device.link.can, count);
}

inline std::size_t qr_panel_width(const tensor& panel) { return qr_panel_width(placed(panel)); }

/// Factorizes the panels of one LU.
class lu_panels {
 public:
  /// \param zeros As for `lu_panel_launcher`. They become scratch.
  explicit lu_panels(const tensor& zeros) : launcher_(placed(zeros)) {}

  /// \param exchanges Gets the row, counted from the panel's first, that was exchanged with each.
  void factorize(const tensor& panel, const tensor& exchanges, bool pivoting) {
    launcher_.factorize(placed(panel), placed(exchanges), pivoting);
  }

  /// As `lu_panel_launcher::by_rows`, for a rest of the matrix that `suits_lu_look_ahead`.
  void look_ahead(const tensor& rows, std::size_t left, std::size_t before, const tensor& exchanges,
                  bool pivoting) {
    launcher_.by_rows(placed(rows), left, before, placed(exchanges), pivoting);
  }

 private:
  lu_panel_launcher launcher_;
};

/// Factorizes the panels of one QR, as `qr_panel_launcher` describes.
class qr_panels {
 public:
  explicit qr_panels(const tensor& zeros) : launcher_(placed(zeros)) {}

  void factorize(const tensor& columns, std::size_t above, const tensor& r, const tensor& scratch) {
    launcher_.factorize(placed(columns), above, placed(r), placed(scratch));
  }

 private:
  qr_panel_launcher launcher_;
};

/// Makes a panel's exchanges in the other columns.
/// \param rows All columns of the matrix, from the panel's first row on.
inline void exchange_rows(const tensor& rows, std::size_t panel_left, const tensor& exchanges) {
  launch_exchanges(placed(rows), panel_left, placed(exchanges));
}

/// The tensors are the members of the result, in their order.
inline column_search column_search_of(const tensor& a, const tensor& order, const tensor& weights,
                                      const tensor& tails, const tensor& sizes) {
  return {placed(a), placed(order), placed(weights), placed(tails), placed(sizes)};
}

/// The tensors are the members of `reflected_matrix`, in their order.
inline reflection_side reflection_side_of(const tensor& b, const tensor& p, const tensor& q,
                                          const tensor& adjoint, const tensor& band,
                                          const tensor& weight, const tensor& products) {
  return reflection_side({placed(b), placed(p), placed(q), placed(adjoint), placed(band),
                          placed(weight), placed(products)});
}

/// `to(i, j) = phases(i) * from(i, order(j))`, for a real `from` and a square `to`.
inline void gather_columns(const tensor& to, const tensor& from, const tensor& order,
                           const tensor& phases) {
  launch_arrangement(placed(to), placed(from), placed(order), placed(phases));
}

/// One level of divide and conquer.
class merge_level {
 public:
  /// The tensors are those of `merge_launcher`.
  merge_level(const tensor& plan, const tensor& roots, const tensor& mixture, bool singular)
      : launcher_{placed(plan), placed(roots), placed(mixture), singular} {}

  /// A CPU's work-item or NVIDIA's warp walks down a column of the mixture. Elsewhere, neighbours
  /// share a row.
  static bool wants_column_major_mixture(const device_context& device) {
    return device.link.can.is_cpu || device.link.can.has_warp_ptx();
  }

  void find_roots() const { launcher_.find_roots(); }
  void mix_vectors(bool left) const { launcher_.mix_vectors(left); }
  void combine_vectors(const tensor& to, const tensor& halves) const {
    launcher_.combine_vectors(placed(to), placed(halves));
  }
  void read_ends(const tensor& vectors) const { launcher_.read_ends(placed(vectors)); }

 private:
  merge_launcher launcher_;
};

/// \param band Real, with two elements for each of `values`.
inline void bisect_eigenvalues(const tensor& values, const tensor& band) {
  launch_bisection(placed(values), placed(band));
}

/// Whether `solve_in_one_launch` gives the same digits as a factorization and its substitutions.
inline bool fits_one_launch(device_context& device, element_type type, std::size_t size,
                            std::size_t sides) {
  const capabilities& can = device.link.can;
  if (can.is_cpu) {
    return size != 0 && size <= most_factorized_whole(can) && sides != 0 && sides <= few_cpu_sides;
  }
  return size <= leaf && tiny_stack_launcher(device, type, size, sides, true).suits();
}

/// \param report Its second word gets whether the system needs more care.
inline void solve_in_one_launch(const tensor& a, const tensor& b, const tensor& x,
                                const tensor& report) {
  device_context& device = x.device();
  if (device.link.can.is_cpu) {
    launch_small_solve(placed(a, device), placed(b, device), placed(x), placed(report));
  } else {
    tiny_stack_launcher(device, x.type.element, a.at.rows, b.at.cols, true)
        .solve(placed(a, device), placed(b, device), false, placed(x), placed(report));
  }
}

/// A stack that suits its launcher, and the room for its solutions.
struct tiny_stack {
  tiny_stack_launcher launcher;
  tensor a, b;
  bool definite;
  tensor x;

  void solve(const tensor& report) const {
    launcher.solve(placed(a, x.device()), placed(b, x.device()), definite, placed(x),
                   placed(report));
  }
};

/// A stack of small systems, with the steps of `resident_stack`.
class system_stack {
 public:
  system_stack(const tensor& a, const tensor& b, bool definite)
      : launcher_{placed(a), placed(b), definite} {}

  void solve(const tensor& report) const { launcher_.solve(placed(report)); }
  void scale(const system_stack& first, int level, const tensor& scales) const {
    launcher_.scale(first.launcher_, level, placed(scales));
  }
  void unscale(const tensor& scales) const { launcher_.unscale(placed(scales)); }

 private:
  resident_stack launcher_;
};

}  // namespace perch::detail::dense
