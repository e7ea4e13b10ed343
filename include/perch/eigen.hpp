/// \file
/// Copies between Eigen's types and Perch's, dense and sparse. Either side may have either layout.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/copy.hpp>
#include <perch/sparse.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

namespace perch {
namespace detail {

/// An Eigen matrix in the layout of `X`.
template <class X>
using eigen_like =
    Eigen::Matrix<value_of<X>, Eigen::Dynamic, Eigen::Dynamic,
                  std::same_as<typename std::remove_cvref_t<X>::layout_type, row_major>
                      ? Eigen::RowMajor
                      : Eigen::ColMajor>;

/// The shape of `host` as Perch sees it, for which a row vector is as good as a column.
template <int Rank, class Host>
window eigen_shape(const Host& host) {
  const window shape{0, static_cast<std::size_t>(host.rows()),
                     static_cast<std::size_t>(host.cols())};
  if (Rank == 1 && shape.rows != 1 && shape.cols != 1) {
    fail<shape_error>({"cannot copy between ", describe_shape(2, shape.rows, shape.cols),
                       " on the host and a vector"});
  }
  return Rank == 1 ? window{0, shape.size(), 1} : shape;
}

}  // namespace detail

/// Copies any dense Eigen expression. The shapes must agree, unless `x` has none yet.
template <class Host, writable_operand X>
  requires array_operand<X> && std::same_as<typename Host::Scalar, detail::value_of<X>>
void copy(const Eigen::DenseBase<Host>& host, X&& x) {
  const detail::window shape = detail::eigen_shape<std::remove_cvref_t<X>::rank>(host);
  if constexpr (std::same_as<Host, detail::eigen_like<X>>) {
    detail::write_shaped(x, shape.rows, shape.cols, detail::copying_from(host.derived().data()));
  } else {
    copy(detail::eigen_like<X>(host.derived().matrix()), x);
  }
}

/// Copies to an Eigen matrix, array, map or block of the same shape.
template <stored_operand X, class Host>
  requires array_operand<X> && requires(Host& host) { host.innerStride(); } &&
           std::same_as<typename std::remove_cvref_t<Host>::Scalar, detail::value_of<X>>
void copy(const X& x, Host&& host) {
  const detail::window shape = detail::eigen_shape<X::rank>(host);
  detail::check_host_shape(shape.rows, shape.cols, tensor_of(x));
  if constexpr (std::same_as<std::remove_cvref_t<Host>, detail::eigen_like<X>>) {
    detail::copy_to_host(tensor_of(x), host.data());
  } else {
    detail::eigen_like<X> packed(host.rows(), host.cols());
    copy(x, packed);
    host.matrix() = packed;
  }
}

namespace detail {

/// An Eigen sparse matrix, map or expression. Its user includes `<Eigen/SparseCore>`.
template <class Host>
concept eigen_sparse = requires(const Host& host) { host.pruned(); };

}  // namespace detail

/// Copies the stored entries of an Eigen sparse matrix. The shapes must agree, unless `a` has none.
template <detail::eigen_sparse Host, sparse_matrix M>
  requires std::same_as<typename Host::Scalar, detail::value_of<M>>
void copy(const Host& host, M& a) {
  const auto rows = static_cast<std::size_t>(host.rows());
  const auto cols = static_cast<std::size_t>(host.cols());
  const auto& stored = host.eval();
  detail::copy_entries(rows, cols, a, [&](const auto& add) {
    for (Eigen::Index outer = 0; outer < stored.outerSize(); ++outer) {
      for (typename std::remove_cvref_t<decltype(stored)>::InnerIterator at(stored, outer); at;
           ++at) {
        add(static_cast<std::size_t>(at.row()), static_cast<std::size_t>(at.col()), at.value());
      }
    }
  });
}

/// Copies to an `Eigen::SparseMatrix`, which takes the shape.
template <sparse_operand X, detail::eigen_sparse Host>
  requires std::same_as<typename Host::Scalar, detail::value_of<X>>
void copy(const X& a, Host& host) {
  using Index = typename Host::StorageIndex;
  const auto rows = detail::download_rows<std::uint64_t>(a);
  if (std::cmp_greater(std::max({rows.rows, rows.cols, rows.nnz()}),
                       std::numeric_limits<Index>::max())) {
    detail::fail<shape_error>({detail::describe_shape(2, rows.rows, rows.cols), " of ", rows.nnz(),
                               " entries is too large for the Eigen matrix's type of index"});
  }
  std::vector<Index> sizes(Host::IsRowMajor ? rows.rows : rows.cols);
  detail::for_each_entry(rows, [&](std::size_t i, std::size_t j, const auto& /*value*/) {
    ++sizes[Host::IsRowMajor ? i : j];
  });
  Host made(static_cast<Eigen::Index>(rows.rows), static_cast<Eigen::Index>(rows.cols));
  if (rows.nnz() != 0) {
    made.reserve(sizes);
    detail::for_each_entry(rows, [&](std::size_t i, std::size_t j, const auto& value) {
      made.insert(static_cast<Eigen::Index>(i), static_cast<Eigen::Index>(j)) = value;
    });
    made.makeCompressed();
  }
  host.swap(made);
}

}  // namespace perch

#include <perch/backend/restore_macros.hpp>
