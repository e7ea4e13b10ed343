/// \file
/// The way between users' typed operands and the dense algorithms, which take statements and give
/// tensors, so that one compiled body serves every element type.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/dense/exponents.hpp>
#include <perch/error.hpp>
#include <perch/expression/procedure.hpp>
#include <perch/matrix.hpp>
#include <perch/vector.hpp>
#include <perch/view.hpp>

#include <complex>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

namespace perch {

/// A dense matrix, view or expression that the solvers take.
template <class X>
concept solver_matrix = matrix_operand<X> && solver_element<detail::value_of<X>>;

/// A vector, or a matrix of several side by side, with elements of type `T`.
template <class X, class T>
concept right_sides_of = array_operand<X> && std::same_as<detail::value_of<X>, T>;

namespace detail::dense {

/// \return The number of rows.
inline std::size_t require_square(const window& a, const char* user) {
  detail::require_square(a.rows, a.cols, user);
  return a.rows;
}

/// If the statement is only a container, view or transpose of one, its elements. They do not keep
/// their storage alive. Otherwise there is no `data`.
inline tensor stored_elements(const statement& work) {
  const node& first = work[0];
  tensor found({std::shared_ptr<storage>(), first.source}, first.at, {first.type, 2});
  for (const node& each : work.nodes().subspan(1)) {
    const std::optional<window> viewed = each.op->view_of(found.at);
    found = viewed ? tensor(found.data, *viewed, found.type) : tensor(found.type);
  }
  return found;
}

template <element T, int Rank = 2>
view<const T, Rank> viewed_as(tensor elements) {
  elements.type.rank = Rank;
  return view<const T, Rank>(std::move(elements));
}

/// A container that takes new elements, which are laid out as its own would be.
template <class Container>
Container adopted(tensor fresh) {
  Container made;
  adopt_elements(made, std::move(fresh));
  return made;
}

/// The expression for a solution with the right sides `B`.
template <array_operand B>
auto lazy(const procedure_call& solution) {
  return as_expression<value_of<B>, B::rank>(leaf_tree(solution));
}

/// The host's number for an element of any type, which it holds exactly.
using wide = std::complex<double>;

/// `value` times 2^`shift`, rounded once.
template <solver_element T>
T narrowed(wide value, int shift = 0) {
  if constexpr (complex_element<T>) {
    return shifted<T>(value, shift);
  } else {
    return shifted<T>(value.real(), shift);
  }
}

/// The tensors of an eigendecomposition or a singular value decomposition, ready to be `adopted`.
struct decomposition {
  tensor left{tensor_type{}};
  tensor values{tensor_type{}};
  tensor right{tensor_type{}};
};

}  // namespace detail::dense
}  // namespace perch
