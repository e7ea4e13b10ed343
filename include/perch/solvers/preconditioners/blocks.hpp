/// \file
/// Preconditioners for a system of two by two blocks, from one for each diagonal block.
#pragma once

#include <perch/solvers/concepts.hpp>
#include <perch/sparse.hpp>
#include <perch/triangles.hpp>
#include <perch/view.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>

namespace perch {
namespace detail {

/// Applies a preconditioner to some elements of `x`, which it is given as a vector of their own.
template <class M, writable_operand X>
void precondition_part(const M& m, X& x, const range& part) {
  vector<value_of<X>> own(project(x, part), x.device());
  m.apply(own);
  project(x, part) = own;
}

}  // namespace detail

inline namespace linalg {

/// Applies one preconditioner to the leading unknowns, and another to the rest. It holds copies of
/// both. If both are positive definite, it suits MINRES.
template <std::copy_constructible First, std::copy_constructible Second>
class block_diagonal_precond {
 public:
  /// \param first_size The number of leading unknowns.
  block_diagonal_precond(std::size_t first_size, First first, Second second)
      : split_(first_size), first_(std::move(first)), second_(std::move(second)) {}

  template <writable_operand X>
    requires vector_operand<X>
  void apply(X&& x) const {
    if (x.size() < split_) {
      detail::fail<shape_error>(
          {"a vector of size ", x.size(), " has no first block of size ", split_});
    }
    detail::precondition_part(first_, x, range(0, split_));
    detail::precondition_part(second_, x, range(split_, x.size()));
  }

  /// \cond
  using perch_shares_state = void;
  /// \endcond

 private:
  std::size_t split_;
  First first_;
  Second second_;
};

/// Solves with a block triangle: two preconditioners stand for the inverses of its diagonal blocks.
/// It holds copies of them, and of the block beside the diagonal.
template <std::copy_constructible First, std::copy_constructible Second, solver_element T>
class block_triangular_precond {
 public:
  using value_type = T;

  /// \param coupling The upper right block or, with `lower_tag`, the lower left one.
  template <sparse_operand Coupling, class Side = upper_tag>
    requires std::same_as<Side, upper_tag> || std::same_as<Side, lower_tag>
  block_triangular_precond(First first, const Coupling& coupling, Second second, Side /*side*/ = {})
      : first_(std::move(first)),
        second_(std::move(second)),
        coupling_(std::make_shared<const compressed_matrix<T>>(coupling)),
        is_lower_(std::same_as<Side, lower_tag>) {}

  template <writable_operand X>
    requires vector_operand<X>
  void apply(X&& x) const {
    detail::require_right_side(coupling_->size1() + coupling_->size2(), tensor_of(x));
    const range leading(0, is_lower_ ? coupling_->size2() : coupling_->size1());
    const range rest(leading.size(), x.size());
    if (is_lower_) {
      substitute(x, first_, leading, second_, rest);
    } else {
      substitute(x, second_, rest, first_, leading);
    }
  }

  /// \cond
  using perch_shares_state = void;
  /// \endcond

 private:
  template <class X, class Earlier, class Later>
  void substitute(X& x, const Earlier& earlier, const range& solved, const Later& later,
                  const range& remaining) const {
    detail::precondition_part(earlier, x, solved);
    project(x, remaining) -= prod(*coupling_, project(x, solved));
    detail::precondition_part(later, x, remaining);
  }

  First first_;
  Second second_;
  std::shared_ptr<const compressed_matrix<T>> coupling_;
  bool is_lower_;
};

template <class First, sparse_operand Coupling, class Second, class... Side>
block_triangular_precond(First, const Coupling&, Second, Side...)
    -> block_triangular_precond<First, Second, detail::value_of<Coupling>>;

}  // namespace linalg
}  // namespace perch
