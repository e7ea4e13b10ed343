/// \file
/// What partitioned and distributed sparse matrices have in common: their product with a vector,
/// and their adjoint.
#pragma once

#include <perch/distributed/common/divided_container.hpp>
#include <perch/distributed/common/halo.hpp>
#include <perch/expression/procedure.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail {

/// The product of a divided sparse matrix and a vector, as a leaf of an expression.
template <solver_element T>
class halo_product : public divided {
 public:
  /// Gives the vector as it is now, divided as the matrix's columns.
  using factor = std::function<std::shared_ptr<const row_blocks>()>;

  halo_product(shared_sparse<T> a, factor x) : a_(std::move(a)), x_(std::move(x)) {}

  [[nodiscard]] const division& rows() const override { return a_->rows(); }

  [[nodiscard]] tensor run(device_context& place) const override {
    return stored(start()).run(place);
  }

  /// A piece that is one share's rows gets the last step of the product, to fuse with the rest.
  node_index lower_part(const index_ranges& part, device_context& place, statement& out,
                        piece_inputs& inputs) const override {
    const started& state = inputs.once(this, {}, nullptr, [&] { return start(); });
    const std::size_t n = rows().members ? rows().home() : rows().owner_of(part.rows.first);
    const bool is_share = rows().members
                              ? is_own_share(part.rows, rows())
                              : n < rows().shares.size() && rows().shares[n].device == &place &&
                                    rows().shares[n].first == part.rows.first &&
                                    rows().shares[n].count == part.rows.count;
    if (is_share) {
      return lower_share(state, n, out);
    }
    return inputs.once(&state, {}, nullptr, [&] { return stored(state); })
        .lower_part(part, place, out, inputs);
  }

 private:
  struct started {
    std::shared_ptr<const row_blocks> x;
    std::vector<vector<T>> own_products;  ///< Of the shares that have ghosts.
    std::vector<vector<T>> ghosts;
  };

  [[nodiscard]] auto own_product(const started& state, std::size_t n) const {
    return prod((*a_)[n].own, vector_view<const T>(state.x->blocks()[n]));
  }

  [[nodiscard]] started start() const {
    started state{x_(), std::vector<vector<T>>(rows().shares.size()), {}};
    state.ghosts = a_->exchange(*state.x, [&] {
      for (const std::size_t n : rows().local()) {
        if (!(*a_)[n].ghosts.empty()) {
          state.own_products[n] = own_product(state, n);
        }
      }
    });
    return state;
  }

  node_index lower_share(const started& state, std::size_t n, statement& out) const {
    return state.ghosts[n].empty()
               ? lower_operand(own_product(state, n), out)
               : lower_operand(state.own_products[n] + prod((*a_)[n].ghost, state.ghosts[n]), out);
  }

  [[nodiscard]] row_blocks stored(const started& state) const {
    row_blocks result(rows(), 1, {type_of<T>, 1});
    for (const std::size_t n : rows().local()) {
      statement work;
      lower_share(state, n, work);
      assign_elements(result.blocks()[n], work);
    }
    return result;
  }

  shared_sparse<T> a_;
  factor x_;
};

/// Its entries never change, so copies share them.
template <solver_element T>
class divided_sparse {
 public:
  using value_type = T;
  using size_type = std::size_t;

  [[nodiscard]] size_type size1() const noexcept { return shares_->rows().rows(); }
  [[nodiscard]] size_type size2() const noexcept { return shares_->columns().rows(); }

  /// The device of this process's first part that has rows.
  [[nodiscard]] perch::device device() const {
    return (*shares_)[shares_->rows().home()].own.device();
  }

  /// \cond
  using perch_shares_state = void;

  friend shared_sparse<T> shares_of(const divided_sparse& self) { return self.shares_; }
  /// \endcond

 protected:
  explicit divided_sparse(shared_sparse<T> shares) : shares_(std::move(shares)) {}
  divided_sparse(const divided_sparse&) = default;
  divided_sparse& operator=(const divided_sparse&) = default;
  ~divided_sparse() = default;

  shared_sparse<T> shares_;  ///< Never null, even after a move.
};

/// A partitioned or distributed matrix that follows from others.
template <solver_element T>
class derived_sparse : public divided_sparse<T> {
 public:
  explicit derived_sparse(shared_sparse<T> shares) : divided_sparse<T>(std::move(shares)) {}
};

template <solver_element T>
shared_sparse<T> adjoint_shares(const sparse_shares<T>& a);

/// A partitioned or distributed sparse matrix.
template <class M>
concept divided_sparse_matrix = requires(const M& a) { shares_of(a); };

/// A vector's blocks if it is divided as `wanted`, and else a copy that is.
template <element T, vector_operand X>
auto divided_as(const X& x, const division& wanted) {
  std::shared_ptr<const row_blocks> own;
  if constexpr (divided_operand<X>) {
    own = blocks_of(x);
  }
  return [own, value = shared_operand(as_argument<T>(x)),
          &wanted]() -> std::shared_ptr<const row_blocks> {
    if (own && own->rows().is_like(wanted)) {
      return own;
    }
    const auto copied = std::make_shared<const row_blocks>(wanted, 1, tensor_type{type_of<T>, 1});
    statement work = lowered(value);
    assign_divided(*copied, work);
    return copied;
  };
}

/// \param diagonal Is divided as the rows of the square matrix `a`.
template <solver_element T>
void write_diagonal(const sparse_shares<T>& a, const row_blocks& diagonal) {
  for (const std::size_t n : a.rows().local()) {
    vector_view<T>(diagonal.blocks()[n]) = diag(a[n].own);
  }
}

}  // namespace perch::detail

namespace perch::inline linalg {

/// A partitioned or distributed sparse matrix times a vector. Each device multiplies its own rows,
/// and is sent only the entries of `x` that they touch.
template <detail::divided_sparse_matrix A, vector_operand X>
[[nodiscard]] auto prod(const A& a, const X& x) {
  using T = detail::value_of<A>;
  const auto shares = shares_of(a);
  // Ranks may differ on the size of any other operand, and so must leave its check to the
  // statement.
  if ((detail::divided_operand<X> || !shares->rows().members) && x.size() != a.size2()) {
    detail::fail<shape_error>({"cannot multiply ", detail::describe_shape(2, a.size1(), a.size2()),
                               " by ", detail::describe_shape(1, x.size(), 1)});
  }
  return detail::as_expression<T, 1>(detail::leaf_tree(
      detail::procedure_call{std::make_shared<const detail::spreading<detail::halo_product<T>>>(
                                 shares, detail::divided_as<T>(x, shares->columns())),
                             {detail::type_of<T>, 1},
                             {0, a.size1(), 1}}));
}

/// The conjugate transpose of a partitioned or distributed sparse matrix, as another such matrix.
/// It passes through the hosts, and waits. Spell its type `auto`.
template <detail::divided_sparse_matrix A>
[[nodiscard]] auto adjoint(const A& a) {
  return detail::derived_sparse(adjoint_shares(*shares_of(a)));
}

}  // namespace perch::inline linalg
