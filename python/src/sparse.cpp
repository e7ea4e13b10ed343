#include "sparse.hpp"

#include <nanobind/ndarray.h>

#include <perch/sparse/algebra.hpp>
#include <perch/sparse/dense.hpp>
#include <perch/sparse/formats.hpp>
#include <perch/sparse/multiply.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "gil.hpp"
#include "operands.hpp"

namespace perch::python {
namespace {

using host_indices = nb::ndarray<const std::int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

std::vector<std::uint32_t> narrowed_indices(const host_indices& given) {
  std::vector<std::uint32_t> narrow(given.size());
  std::transform(given.data(), given.data() + given.size(), narrow.begin(), [](std::int64_t index) {
    check_fits<std::uint32_t>(static_cast<std::size_t>(index), "columns or entries");
    return static_cast<std::uint32_t>(index);
  });
  return narrow;
}

/// None unless the columns of each row ascend.
std::optional<pattern> uploaded_pattern(std::size_t rows, std::size_t cols,
                                        const host_indices& starts, const host_indices& columns,
                                        device place) {
  return run_algorithm([&]() -> std::optional<pattern> {
    check_fits<std::uint32_t>(rows, "rows");
    check_fits<std::uint32_t>(cols, "columns");
    const csr_arrays<float> host{rows, cols, narrowed_indices(starts), narrowed_indices(columns),
                                 std::vector<float>(columns.size())};
    if (!check_rows(host)) {
      return std::nullopt;
    }
    return pattern{upload_pattern(cols, host.row_starts, host.columns, place)};
  });
}

void require_entries(const pattern& of, const value& entries) {
  if (entries.shape != extents{1, of.rows->nnz}) {
    fail<shape_error>({"expected ", of.rows->nnz, " entries, but got ", entries.shape.text()});
  }
}

/// Patterns never change, and nothing that is given out can write to these arrays.
array indices_in(const tensor& indices) { return array(copy_of(stored(indices))); }

array times_dense(const pattern& of, const array& entries, const array& x) {
  require_entries(of, *entries.held());
  if (x->shape.rank == 0) {
    fail<shape_error>({"a sparse matrix cannot be multiplied by a scalar with @: use *"});
  }
  const dtype type = solver_type(promote(entries->type, x->type));
  const sparse_pattern& rows = *of.rows;
  const auto multiply = std::make_shared<const sparse_product_operation>(
      rows, x->shape.rank == 1 ? launch_rows_times_vector : launch_rows_times_matrix);
  const std::array operands{cast_to(entries.held(), type), stored(rows.tiles), stored(rows.starts),
                            stored(rows.columns), cast_to(x.held(), type)};
  return array(pending({.op = multiply.get(), .rank = x->shape.rank}, type, operands, multiply));
}

std::pair<pattern, array> transposed_rows(const pattern& of, const array& entries) {
  require_entries(of, *entries.held());
  const shared_pattern rows = run_algorithm([&] { return transposed_pattern(of.rows); });
  const value_ptr picked = pending(operations::unchecked_gather, entries->type, 1,
                                   {entries.held(), stored(rows->origins)});
  return {pattern{rows}, array(compute(picked))};
}

/// \param combine Takes two typed sparse matrices, and gives a third.
template <class Combine>
auto sparse_operator(Combine combine) {
  return [combine](const pattern& of_a, const array& a, const pattern& of_b, const array& b) {
    const dtype type = solver_type(promote(a->type, b->type));
    const sparse_input left(of_a, cast_to(a.held(), type));
    const sparse_input right(of_b, cast_to(b.held(), type));
    auto [rows, entries] = run_algorithm([&] {
      return with_solver_type(type.element, [&]<class T>() {
        const auto made =
            snapshot(combine(left.typed<T>(), right.typed<T>()), device(left.entries.device()));
        return std::pair(made.pattern, tensor_of(made.values));
      });
    });
    return std::pair(pattern{std::move(rows)}, array(stored(std::move(entries))));
  };
}

/// \param derive Takes a typed sparse matrix, and gives a dense expression.
template <class Derive>
auto dense_part(Derive derive) {
  return [derive](const pattern& of, const array& entries) {
    const sparse_input a(of, entries.held());
    return array(stored(run_algorithm([&] {
      statement work = with_solver_type(a.entries.type.element,
                                        [&]<class T>() { return lowered(derive(a.typed<T>())); });
      return evaluate_new(work, &a.entries.device(), false);
    })));
  };
}

}  // namespace

sparse_input::sparse_input(const pattern& of, const value_ptr& values)
    : rows(of.rows), entries(input_of(values)) {
  require_entries(of, *values);
}

void bind_sparse(nb::module_& core) {
  nb::class_<pattern>(core, "Pattern")
      .def_prop_ro("shape", [](const pattern& p) { return std::pair(p.rows->rows, p.rows->cols); })
      .def_prop_ro("indptr", [](const pattern& p) { return indices_in(p.rows->starts); })
      .def_prop_ro("indices", [](const pattern& p) { return indices_in(p.rows->columns); })
      .def("copy_to", [](const pattern& p, device place) {
        return pattern{
            run_algorithm([&] { return own_pattern(*p.rows, sparse_layout::compressed, place); })};
      });
  core.def("upload_pattern", uploaded_pattern);
  core.def("sparse_times_dense", times_dense);
  core.def("sparse_transpose", transposed_rows);
  core.def("sparse_add", sparse_operator([](const auto& a, const auto& b) { return a + b; }));
  core.def("sparse_product",
           sparse_operator([](const auto& a, const auto& b) { return prod(a, b); }));
  core.def("sparse_to_dense", dense_part([](const auto& a) { return to_dense(a); }));
  core.def("sparse_diagonal", dense_part([](const auto& a) { return diag(a); }));
}

}  // namespace perch::python
