/// \file
/// What the sparse factorizations have in common: the way to their factors on the host, and back.
#pragma once

#include <perch/copy.hpp>
#include <perch/sparse.hpp>
#include <perch/sparse/direct/host_system.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace perch::detail::direct {

template <class A, class T>
concept sparse_of = sparse_operand<A> && std::same_as<value_of<A>, T>;

/// Copies share their factors, and any number of threads may solve with them.
template <solver_element T, class Factors>
class factorization {
  using W = double_of<T>;

 public:
  using value_type = T;

  /// Factorizes on the host, in double precision, and waits.
  /// \throws numerical_error if the matrix has no such factors, or an entry that is not finite.
  template <sparse_of<T> A>
  explicit factorization(const A& a)
      : place_(a.device()), factors_(std::make_shared<const Factors>(on_host(a), nullptr)) {}

  /// The number of rows.
  [[nodiscard]] std::size_t size() const { return factors_->system().size(); }

  /// The number of entries in the factors.
  [[nodiscard]] std::size_t nnz() const { return factors_->nnz(); }

  /// That of the matrix, which an unbound container takes if it is assigned a solution.
  [[nodiscard]] perch::device device() const { return place_; }

  /// Factorizes new values on the same pattern, with the ordering that was found for it. Copies and
  /// earlier solutions keep the old factors, and so does this object if it throws.
  /// \throws shape_error for another pattern.
  template <sparse_of<T> A>
  void refactorize(const A& a) {
    host_system<W> system = on_host(a);
    if (!system.has_pattern_of(factors_->system())) {
      fail<shape_error>(
          {"cannot refactorize a matrix of another pattern: make a new factorization"});
    }
    factors_ = std::make_shared<const Factors>(std::move(system), factors_.get());
  }

  /// The lazy solution of `A x = b`, for a vector or for each column of a matrix. Its statement
  /// takes the right sides to the host, and waits.
  template <array_operand B>
    requires std::same_as<value_of<B>, T>
  [[nodiscard]] auto solve(const B& b) const {
    const window shape = shape_of(b);
    if (shape.rows != size()) {
      fail<shape_error>({"cannot solve with ", describe_shape(2, size(), size()), " for ",
                         describe_shape(B::rank, shape.rows, shape.cols)});
    }
    return make_procedure<T, B::rank>(
        shape.rows, shape.cols, [home = place_] { return home; },
        [factors = factors_, right = shared_operand(b)](perch::device place) {
          std::conditional_t<B::rank == 1, vector<T>, matrix<T, column_major>> x(right, place);
          substitute(*factors, tensor_of(x));
          return x;
        });
  }

  /// Replaces a right side by the solution, which makes this a preconditioner.
  template <writable_operand X>
    requires array_operand<X>
  void apply(X&& x) const {
    x = solve(x);
  }

 private:
  template <sparse_operand A>
  static host_system<W> on_host(const A& a) {
    require_square(a.size1(), a.size2(), "a sparse factorization");
    return system_of<W>(download_rows<std::uint64_t>(a), Factors::reads_lower_half);
  }

  static void substitute(const Factors& factors, const tensor& sides) {
    std::vector<T> stored = downloaded<T>(sides);
    if constexpr (std::same_as<T, W>) {
      factors.solve(stored);
    } else {
      std::vector<W> wide(stored.begin(), stored.end());
      factors.solve(wide);
      for (std::size_t k = 0; k < wide.size(); ++k) {
        stored[k] = static_cast<T>(wide[k]);
      }
    }
    copy_from_host(stored.data(), sides);
  }

  perch::device place_;
  std::shared_ptr<const Factors> factors_;
};

}  // namespace perch::detail::direct
