/// \file
/// The bodies of `eigen.hpp`.
#pragma once

#include <perch/dense/general/balance.hpp>
#include <perch/dense/general/eigen.hpp>
#include <perch/dense/general/eigenvectors.hpp>
#include <perch/dense/general/hessenberg.hpp>
#include <perch/dense/general/host_numbers.hpp>
#include <perch/dense/general/qr_iteration.hpp>
#include <perch/dense/measures.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/scaling.hpp>

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace perch::detail::dense::general {

constexpr element_type complex_type_of(element_type type) {
  return needs_double(type) ? element_type::c64 : element_type::c32;
}

template <host_number S>
class eigenproblem {
 public:
  /// Makes the balanced matrix.
  eigenproblem(const statement& given, goal wanted, const eigen_options& options)
      : a_(copy_of(given)), size_(a_.at.rows), wanted_(wanted), options_(options) {
    balancer<S> lines(fetched<S>(a_), size_);
    if (wanted != goal::hessenberg) {
      lines.isolate();
    }
    if (options.balance && (wanted == goal::values || wanted == goal::vectors)) {
      lines.equalize();
    }
    balancing_ = lines.result();
    order_ = uploaded(balancing_.order, a_.device());
    exponents row_exponents = negated(balancing_.exponents);
    for (int& each : row_exponents) {
      each += balancing_.scale;
    }
    const tensor reordered = workspace_like(a_, size_, size_, true);
    copy_part(transposed(reordered), transposed(a_), {.order = &order_});
    a_ = workspace_like(a_, size_, size_, false);
    copy_part(
        a_, reordered,
        {.order = &order_, .row_exponents = row_exponents, .col_exponents = balancing_.exponents});
  }

  decomposition solve() && {
    const bool whole = wanted_ != goal::values;
    const std::size_t above = whole ? size_ : 1;
    const tensor stack = workspace_like(a_, above + size_, size_, true);
    const tensor q = block_of(stack, {0, above});
    const tensor t = block_of(stack, {above});
    start(q, t);
    if (wanted_ == goal::hessenberg) {
      return {.left = result_from(q), .right = unscaled_form(t)};
    }
    const numbers values = qr_iteration<S>(stack, whole, options_.max_iterations).run();
    decomposition made{.values = unscaled(values, t)};
    if (wanted_ == goal::vectors) {
      made.left = eigenvectors(q, t, values);
    } else if (wanted_ == goal::schur) {
      made.left = reordered_back(q);
      made.right = unscaled_form(t);
    }
    return made;
  }

 private:
  /// Row by row with no gaps, as the host wants it.
  static tensor copy_of(const statement& given) {
    return result_from(in_memory(given, given.leftmost_device()));
  }

  /// Fills `q` and `t` for the iteration, and lets go of the balanced matrix.
  void start(const tensor& q, const tensor& t) {
    const iteration_plan plan(a_);
    const bool reduces = wanted_ == goal::hessenberg || size_ > plan.host_rows;
    if (reduces) {
      reduce_to_hessenberg(a_, t);
    }
    if (reduces && wanted_ != goal::values) {
      form_hessenberg_basis(q, t);
    } else {
      set_identity(q);
    }
    copy_part(t, std::exchange(a_, tensor(a_.type)));
  }

  [[nodiscard]] tensor unscaled_form(const tensor& form) const {
    const exponents shifts(size_, -balancing_.scale);
    return result_from(form, {.col_exponents = shifts});
  }

  [[nodiscard]] tensor unscaled(numbers values, const tensor& like) const {
    // They are rounded as the form's diagonal was, which shows where they are subnormal.
    const element_type type = like.type.element;
    const auto stored = [&](double part) {
      std::array<std::byte, sizeof(double)> bytes{};
      write_real(bytes.data(), type, part);
      return read_real(bytes.data(), type);
    };
    for (wide& value : values) {
      const wide rounded(stored(value.real()),
                         is_complex(type) ? stored(value.imag()) : value.imag());
      value = shifted<wide>(rounded, -balancing_.scale);
    }
    return uploaded_numbers(values, complex_type_of(like.type.element), like.device());
  }

  [[nodiscard]] tensor reordered_back(const tensor& q) const {
    std::vector<std::uint32_t> places(size_);
    for (std::uint32_t i = 0; i < size_; ++i) {
      places[balancing_.order[i]] = i;
    }
    const tensor order = uploaded(places, q.device());
    return result_from(q, {.order = &order});
  }

  [[nodiscard]] tensor eigenvectors(const tensor& q, const tensor& t, const numbers& values) const {
    device_context& device = t.device();
    const auto continues_pair = [&](std::size_t row) {
      return std::same_as<S, double> && values[row].imag() < 0;
    };
    const tensor balanced = workspace_like(t, size_, size_, false);
    assign_product(balanced, q, triangular_eigenvectors(t, continues_pair));
    tensor made = allocate_tensor(device, {complex_type_of(t.type.element), 2}, size_, size_);
    finish_vectors(made, t, balanced, order_, uploaded(balancing_.exponents, device));
    return made;
  }

  tensor a_;
  std::size_t size_;
  goal wanted_;
  eigen_options options_;
  balancing balancing_;
  tensor order_{tensor_type{}};
};

template <class Host>
decomposition decompose(const statement& given, goal wanted, const eigen_options& options) {
  statement checked = given;
  const node a = value_of_statement(checked);
  const char* const job = wanted == goal::hessenberg ? "a Hessenberg form"
                          : wanted == goal::schur    ? "a Schur form"
                                                     : "an eigendecomposition";
  if (options.max_iterations < 0) {
    fail<error>({"max_iterations must not be negative"});
  }
  if (require_square(a.at, job) > 0) {
    return eigenproblem<Host>(given, wanted, options).solve();
  }
  device_context& device = given.leftmost_device();
  const element_type complex = complex_type_of(a.type);
  return {allocate_tensor(device, {wanted == goal::vectors ? complex : a.type, 2}, 0, 0),
          allocate_tensor(device, {complex, 1}, 0, 1), allocate_tensor(device, {a.type, 2}, 0, 0)};
}

#ifdef PERCH_SEPARATE_COMPILATION
template decomposition decompose<double>(const statement&, goal, const eigen_options&);
template decomposition decompose<complex_double>(const statement&, goal, const eigen_options&);
#endif

}  // namespace perch::detail::dense::general
