/// \file
/// Copies between the host and partitioned or distributed containers. In the latter case every rank
/// has all of the host's side.
#pragma once

#include <perch/copy.hpp>
#include <perch/distributed/common/divided_container.hpp>
#include <perch/matrix.hpp>
#include <perch/vector.hpp>

#include <cstddef>
#include <type_traits>

namespace perch {
namespace detail {

template <class X>
using undivided = std::conditional_t<X::rank == 1, vector<value_of<X>>, matrix<value_of<X>>>;

inline void check_host_size(std::size_t size, const row_blocks& blocks) {
  agreed(blocks.rows().members.get(),
         [&] { check_host_size(size, {nullptr, blocks.shape(), blocks.type()}); });
}

}  // namespace detail

/// Copies whatever an ordinary container takes. The sizes must agree. A contiguous range of `T`, a
/// matrix row by row, goes straight to the devices, and anything else through one of them.
template <class From, template <class, int> class Divided, element T, int Rank>
  requires detail::divided_operand<Divided<T, Rank>>
void copy(const From& from, Divided<T, Rank>& x) {
  const auto blocks = blocks_of(x);
  if constexpr (operand<From>) {
    x = from;
  } else if constexpr (host_range_of<const From, T>) {
    detail::check_host_size(std::size(from), *blocks);
    blocks->copy_from(reinterpret_cast<const std::byte*>(std::data(from)));
  } else {
    detail::undivided<Divided<T, Rank>> whole;
    detail::agreed(blocks->rows().members.get(), [&] {
      const detail::window at = blocks->shape();
      adopt_elements(whole, allocate_tensor(blocks->home(), blocks->type(), at.rows, at.cols));
      copy(from, whole);
    });
    x = whole;
  }
}

/// The same in the other direction.
template <template <class, int> class Divided, element T, int Rank, class Host>
  requires detail::divided_operand<Divided<T, Rank>> && (!operand<Host>)
void copy(const Divided<T, Rank>& x, Host&& host) {
  const auto blocks = blocks_of(x);
  if constexpr (writable_host_range_of<Host, T>) {
    detail::check_host_size(std::size(host), *blocks);
    blocks->copy_to(reinterpret_cast<std::byte*>(std::data(host)));
  } else {
    const detail::undivided<Divided<T, Rank>> whole = x;
    detail::agreed(blocks->rows().members.get(), [&] { copy(whole, host); });
  }
}

}  // namespace perch
