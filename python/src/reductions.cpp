#include "reductions.hpp"

#include <perch/backend/operations/reduce/operation.hpp>
#include <perch/backend/operations/reduce/product.hpp>
#include <perch/backend/operations/scan/operation.hpp>
#include <perch/backend/operations/sort/operation.hpp>
#include <perch/expression/element_functions.hpp>

#include <cstdint>
#include <optional>

#include "bindings.hpp"
#include "elementwise.hpp"
#include "operands.hpp"
#include "shapes.hpp"

namespace perch::python {
namespace {

using any_axis = std::optional<std::int64_t>;

/// What is to be reduced: all of an array, or each row of a matrix.
struct lines {
  value_ptr elements;
  bool is_whole;

  [[nodiscard]] dtype type() const { return elements->type; }
  [[nodiscard]] lines as(dtype other) const { return {cast_to(elements, other), is_whole}; }
};

void require_order(dtype type) {
  if (type.kind() == category::complex) {
    raise(PyExc_TypeError, {"complex numbers have no order: use abs"});
  }
}

template <const reducer& How>
value_ptr reduced(const lines& source) {
  if (!How.takes_complex) {
    require_order(source.type());
  }
  const dtype type = How.gives_index_of != nullptr ? uint64 : source.type();
  return source.is_whole ? pending(operations::reduce<How, true>, type, 0, {source.elements})
                         : pending(operations::reduce<How, false>, type, 1, {source.elements});
}

dtype type_of_sums(dtype terms) {
  if (terms.kind() >= category::real) {
    return terms;
  }
  return terms.is_unsigned() && !terms.is_bool ? uint64 : int64;
}

template <const reducer& How>
value_ptr accumulated(const lines& source) {
  return reduced<How>(source.as(type_of_sums(source.type())));
}

template <const reducer& How>
value_ptr index_of(const lines& source) {
  return cast_to(reduced<How>(source), int64);
}

value_ptr mean_of(const lines& source) {
  const dtype wide = solver_type(source.type());
  const extents& shape = source.elements->shape;
  const value_ptr count =
      constant_from(nb::int_(source.is_whole ? shape.size() : shape.cols), wide);
  const value_ptr quotient =
      map_elements(functions::divide, {reduced<reducers::sum>(source.as(wide)), count});
  return source.type().kind() < category::real ? quotient : cast_to(quotient, source.type());
}

value_ptr any_of(const lines& source) {
  return cast_to(accumulated<reducers::sum>(source.as(boolean)), boolean);
}

value_ptr all_of(const lines& source) {
  const value_ptr zeros = map_elements(functions::logical_not, {source.as(boolean).elements});
  return map_elements(functions::logical_not, {any_of({zeros, source.is_whole})});
}

value_ptr euclidean_norm(const lines& source) {
  const dtype type = source.type();
  if (type.kind() != category::complex) {
    return reduced<reducers::euclidean>(type.kind() == category::real ? source
                                                                      : source.as(float64));
  }
  const value_ptr sizes =
      map_elements(functions::absolute.complex, type.real_part(), {&source.elements, 1});
  return reduced<reducers::euclidean>({sizes, source.is_whole});
}

/// As in C++, a reduction to one number is enqueued at once.
array reduce_along(value_ptr (*reduce)(const lines&), const value_ptr& source, any_axis axis,
                   std::optional<dtype> type, bool keepdims) {
  const extents shape = source->shape;
  const bool down_columns = axis && checked_axis(*axis, shape.rank) == 0;
  lines wanted{shape.rank == 0 ? raveled(source) : source, !axis || shape.rank == 1};
  wanted.elements = !wanted.is_whole && down_columns ? turned(source) : wanted.elements;
  const value_ptr result = type ? cast_to(reduce(wanted.as(*type)), *type) : reduce(wanted);
  if (wanted.is_whole) {
    compute(result);
  }
  const std::size_t count = result->shape.size();
  const extents kept{shape.rank, down_columns ? 1 : count, down_columns ? count : 1};
  return array(keepdims ? reshaped(result, kept) : result);
}

/// NumPy's functions, such as `numpy.sum`, call these methods with `out=None`.
void refuse_out(nb::handle out) {
  if (!out.is_none()) {
    raise(PyExc_TypeError, {"Perch takes no out argument: write out[...] = result"});
  }
}

void bind_reduction(array_class& arrays, const char* name, value_ptr (*reduce)(const lines&),
                    const char* doc) {
  arrays.def(
      name,
      [reduce](const array& self, any_axis axis, nb::handle out, bool keepdims) {
        refuse_out(out);
        return reduce_along(reduce, self.held(), axis, {}, keepdims);
      },
      "axis"_a = nb::none(), nb::kw_only(), "out"_a = nb::none(), "keepdims"_a = false, doc);
}

void bind_reduction_with_type(array_class& arrays, const char* name,
                              value_ptr (*reduce)(const lines&), const char* doc) {
  arrays.def(
      name,
      [reduce](const array& self, any_axis axis, nb::handle type, nb::handle out, bool keepdims) {
        refuse_out(out);
        const auto wanted = type.is_none() ? std::nullopt : std::optional(dtype_from(type));
        return reduce_along(reduce, self.held(), axis, wanted, keepdims);
      },
      "axis"_a = nb::none(), "dtype"_a = nb::none(), nb::kw_only(), "out"_a = nb::none(),
      "keepdims"_a = false, doc);
}

/// Applies an operation that keeps the shape, and works along the axis `own_axis` of a matrix.
value_ptr along_axis(const operation& op, std::size_t own_axis, const value_ptr& source, dtype type,
                     any_axis axis) {
  const value_ptr terms = axis ? source : raveled(source);
  const std::uint8_t rank = terms->shape.rank;
  if (checked_axis(axis.value_or(0), rank) == own_axis || rank == 1) {
    return pending(op, type, rank, {terms});
  }
  return turned(pending(op, type, 2, {turned(terms)}));
}

}  // namespace

value_ptr total_of(const value_ptr& terms) { return reduced<reducers::sum>({terms, true}); }

void bind_reductions(nb::module_& core, array_class& arrays) {
  bind_reduction_with_type(arrays, "sum", accumulated<reducers::sum>,
                           "The sum of all elements, or along an axis.");
  bind_reduction_with_type(arrays, "prod", accumulated<reducers::product>,
                           "The product of all elements, or along an axis.");
  bind_reduction_with_type(arrays, "mean", mean_of, "The mean of all elements, or along an axis.");
  bind_reduction(arrays, "min", reduced<reducers::min>, "The least element, or NaN if any is.");
  bind_reduction(arrays, "max", reduced<reducers::max>, "The greatest element, or NaN if any is.");
  bind_reduction(arrays, "argmin", index_of<reducers::index_of_min>,
                 "The first index of the least element.");
  bind_reduction(arrays, "argmax", index_of<reducers::index_of_max>,
                 "The first index of the greatest element.");
  bind_reduction(arrays, "any", any_of, "Whether any element is nonzero.");
  bind_reduction(arrays, "all", all_of, "Whether all elements are nonzero.");

  core.def(
      "euclidean_norm",
      [](const array& x, any_axis axis, bool keepdims) {
        return reduce_along(euclidean_norm, x.held(), axis, {}, keepdims);
      },
      "x"_a, "axis"_a.none(), "keepdims"_a);
  core.def(
      "cumsum",
      [](const array& x, any_axis axis) {
        const dtype type = type_of_sums(x->type);
        return array(
            along_axis(operations::inclusive_scan, 1, cast_to(x.held(), type), type, axis));
      },
      "x"_a, "axis"_a.none());
  core.def(
      "sort",
      [](const array& x, any_axis axis) {
        require_order(x->type);
        return array(along_axis(operations::ascending.values, 0, x.held(), x->type, axis));
      },
      "x"_a, "axis"_a.none());
  core.def(
      "argsort",
      [](const array& x, any_axis axis) {
        require_order(x->type);
        const operation& how = operations::ascending.positions;
        return array(cast_to(along_axis(how, 0, x.held(), uint64, axis), int64));
      },
      "x"_a, "axis"_a.none());
}

}  // namespace perch::python
