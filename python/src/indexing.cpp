#include <perch/backend/operations/map/reverse.hpp>
#include <perch/backend/operations/sort/compress.hpp>
#include <perch/evaluation/indices.hpp>
#include <perch/expression/element_functions.hpp>
#include <perch/order/mask.hpp>

#include <algorithm>
#include <array>
#include <cstddef>

#include "bindings.hpp"
#include "elementwise.hpp"
#include "gil.hpp"
#include "operands.hpp"
#include "shapes.hpp"

namespace perch::python {
namespace {

/// What a key picks: a view, which may then be reversed, or indexed by an array along one axis.
struct selection {
  value_ptr view;
  std::array<bool, 2> is_reversed = {};
  value_ptr indices = nullptr;  ///< Integers, or a mask.
  std::size_t indexed_axis = 0;
  bool is_element = false;
};

bool is_integer(nb::handle item) {
  if (PyLong_CheckExact(item.ptr())) {
    return true;
  }
  if (const array* const known = as_array(item)) {
    return (*known)->shape.rank == 0 && (*known)->type.kind() == category::integer;
  }
  return PyIndex_Check(item.ptr()) != 0 && !PyBool_Check(item.ptr()) &&
         nb::cast<int>(numpy().attr("ndim")(item)) == 0;
}

/// Reads a key from left to right.
class key_reader {
 public:
  explicit key_reader(const value_ptr& whole)
      : whole_(compute(whole)), at_(whole->elements().at), offset_(at_.offset) {}

  selection read(nb::handle key) {
    const bool is_tuple = nb::isinstance<nb::tuple>(key);
    const nb::tuple items = is_tuple ? nb::borrow<nb::tuple>(key) : nb::make_tuple(key);
    std::size_t named_axes = 0;
    for (const nb::handle item : items) {
      named_axes += item.is_none() || item.ptr() == Py_Ellipsis ? 0U : 1U;
    }
    if (named_axes > whole_->shape.rank) {
      raise(PyExc_IndexError, {"too many indices for an array of shape ", whole_->shape.text()});
    }
    for (const nb::handle item : items) {
      read_item(item, whole_->shape.rank - named_axes);
    }
    while (next_axis_ < whole_->shape.rank) {
      keep_whole_axis();
    }
    picked_.is_element = rank_ == 0 && !has_ellipsis_;
    picked_.view =
        view_of(whole_, rank_, {offset_, sizes_[0], sizes_[1], strides_[0], strides_[1]});
    return picked_;
  }

 private:
  void read_item(nb::handle item, std::size_t unnamed_axes) {
    if (item.is_none()) {
      add_axis(1, 1);
    } else if (item.ptr() == Py_Ellipsis) {
      if (std::exchange(has_ellipsis_, true)) {
        raise(PyExc_IndexError, {"an index can have only one ellipsis"});
      }
      for (std::size_t n = 0; n < unnamed_axes; ++n) {
        keep_whole_axis();
      }
    } else if (PySlice_Check(item.ptr())) {
      read_slice(nb::borrow<nb::slice>(item));
    } else if (is_integer(item)) {
      read_integer(item);
    } else {
      read_array(item);
    }
  }

  void read_slice(const nb::slice& part) {
    const auto [start, stop, step, count] = part.compute(size());
    const auto distance = static_cast<std::size_t>(count > 1 ? std::abs(step) : 1);
    const auto first = static_cast<std::size_t>(start);
    const bool runs_backwards = step < 0 && count > 1;
    offset_ += (runs_backwards ? first - (count - 1) * distance : first) * stride();
    add_axis(count, distance * stride());
    picked_.is_reversed[rank_ - 1U] = runs_backwards;
    ++next_axis_;
  }

  void read_integer(nb::handle item) {
    const Py_ssize_t index = PyNumber_AsSsize_t(item.ptr(), PyExc_IndexError);
    throw_if_raised();
    const std::size_t place = static_cast<std::size_t>(index) + (index < 0 ? size() : 0);
    if (place >= size()) {
      raise(PyExc_IndexError,
            {"index ", index, " is out of range for axis ", next_axis_, " of size ", size()});
    }
    offset_ += place * stride();
    ++next_axis_;
  }

  void read_array(nb::handle item) {
    if (picked_.indices) {
      raise(PyExc_IndexError, {"Perch takes only one array in an index"});
    }
    const bool is_empty_list = nb::isinstance<nb::list>(item) && nb::len(item) == 0;
    const value_ptr indices = !is_operand(item) ? nullptr
                              : is_empty_list   ? value_from(item, whole_->device(), int64)
                                                : value_from(item, whole_->device());
    if (!indices || indices->shape.rank == 0 || indices->type.kind() > category::integer) {
      raise(PyExc_IndexError,
            {"an index must be an integer, a slice, ..., None, or an array of integers or bools"});
    }
    picked_.indices = indices;
    picked_.indexed_axis = rank_;
    keep_whole_axis();
  }

  void keep_whole_axis() {
    add_axis(size(), stride());
    ++next_axis_;
  }

  void add_axis(std::size_t count, std::size_t step) {
    if (rank_ == 2) {
      raise(PyExc_IndexError, {"an array has at most 2 axes"});
    }
    sizes_[rank_] = count;
    strides_[rank_++] = step;
  }

  [[nodiscard]] std::size_t size() const { return next_axis_ == 0 ? at_.rows : at_.cols; }
  [[nodiscard]] std::size_t stride() const { return next_axis_ == 0 ? at_.down : at_.across; }

  value_ptr whole_;
  window at_;
  std::size_t offset_;
  std::size_t next_axis_ = 0;
  bool has_ellipsis_ = false;
  std::uint8_t rank_ = 0;
  std::array<std::size_t, 2> sizes_{1, 1};
  std::array<std::size_t, 2> strides_{1, 1};
  selection picked_;
};

value_ptr reversed_rows(const value_ptr& source) {
  const value_ptr order =
      pending(operations::reverse, uint64, 1, {positions({1, source->shape.rows}, 1, 0)});
  return pending(operations::unchecked_gather, source->type, 2, {source, order});
}

value_ptr reversed(const value_ptr& source, const std::array<bool, 2>& along) {
  const std::uint8_t rank = source->shape.rank;
  if (!along[0] && !along[1]) {
    return source;
  }
  if (rank == 1 || along[0] == along[1]) {
    return pending(operations::reverse, source->type, rank, {source});
  }
  return along[0] ? reversed_rows(source) : turned(reversed_rows(turned(source)));
}

/// The elements or rows where a mask of bools is set. It waits for their number.
value_ptr compressed(const value_ptr& source, const value_ptr& mask) {
  const extents shape = source->shape;
  statement flags;
  flags.add({&functions::convert, element_type::u32, mask->shape.rank},
            {flags.add(input_of(mask))});
  const packed_mask packed =
      run_algorithm([&] { return pack_mask(flags, shape.rank, {0, shape.rows, shape.cols}); });
  const bool of_rows = mask->shape.rank < shape.rank;
  return pending({.op = of_rows ? &operations::compress_rows : &operations::compress_elements,
                  .rank = static_cast<std::uint8_t>(of_rows ? 2 : 1),
                  .rows = packed.count},
                 source->type, std::array{source, stored(packed.words), stored(packed.ends)});
}

value_ptr places_of_nonzeros(const value_ptr& source) {
  const value_ptr places = positions(source->shape, source->shape.cols, 1);
  return cast_to(compressed(places, cast_to(source, boolean)), int64);
}

/// Counts negative indices from the end.
value_ptr wrapped(const value_ptr& indices, std::size_t size) {
  if (indices->type.is_unsigned()) {
    return copy_of(indices);
  }
  static constexpr function wrap_round =
      cheap("a < (T)(0) && WRAPPING(a, +, b) >= (T)(0) ? WRAPPING(a, +, b) : a");
  return map_elements(wrap_round, int64,
                      std::array{cast_to(indices, int64), integer_constant(size, int64)});
}

/// The array of a selection, checked against a view whose first axis it indexes.
void check_index_array(const selection& picked, const extents& shape) {
  const extents& given = picked.indices->shape;
  const bool is_mask = picked.indices->type.is_bool;
  if (is_mask && given != extents{1, shape.rows} && (given != shape || picked.indexed_axis != 0)) {
    raise(PyExc_IndexError, {"a mask of shape ", given.text(), " does not fit the array"});
  }
  if (!is_mask && given.rank + shape.rank > 3) {
    raise(PyExc_IndexError, {"an array has at most 2 axes"});
  }
  if (picked.is_reversed[0] || picked.is_reversed[1]) {
    raise(PyExc_IndexError, {"Perch does not take an array and a negative step in one index"});
  }
}

template <std::invocable Work>
void with_index_errors(const Work& work) {
  try {
    work();
  } catch (const shape_error& refusal) {
    raise(PyExc_IndexError, {refusal.what()});
  }
}

value_ptr gathered(const selection& picked) {
  const bool by_columns = picked.indexed_axis == 1;
  const value_ptr source = by_columns ? transposed_view(picked.view) : picked.view;
  check_index_array(picked, source->shape);
  const std::uint8_t rank = std::max(source->shape.rank, picked.indices->shape.rank);
  const value_ptr rows =
      picked.indices->type.is_bool
          ? compressed(source, picked.indices)
          : pending(source->shape.rank == 1 ? operations::gather : operations::gather_rows,
                    source->type, rank, {source, wrapped(picked.indices, source->shape.rows)});
  const value_ptr result = by_columns ? turned(rows) : rows;
  with_index_errors([&] { compute(result); });
  return result;
}

array get_item(const array& self, nb::handle key) {
  const selection picked = key_reader(self.held()).read(key);
  if (picked.indices) {
    return array(gathered(picked));
  }
  if (picked.is_element) {
    return array(copy_of(picked.view));
  }
  const value_ptr result = reversed(picked.view, picked.is_reversed);
  // The engine has no views that run backwards, and a write to a copy would be lost.
  result->is_read_only = result != picked.view;
  return array(result);
}

void set_by_array(const selection& picked, const value_ptr& values) {
  const bool by_columns = picked.indexed_axis == 1;
  const value_ptr target = by_columns ? transposed_view(picked.view) : picked.view;
  check_index_array(picked, target->shape);
  value_ptr indices = picked.indices;
  if (indices->type.is_bool && values->shape.rank == 0) {
    const bool of_rows = indices->shape.rank < target->shape.rank;
    const value_ptr mask = of_rows ? reshaped(indices, {2, target->shape.rows, 1}) : indices;
    assign(target, {chosen(mask, values, target)});
    return;
  }
  if (indices->shape.rank == 2) {
    // The elements of a view with gaps are numbered only in a copy.
    const value_ptr whole = computed_on(target, target->device());
    const value_ptr spread =
        indices->type.is_bool ? values : raveled(broadcast_to(values, indices->shape));
    set_by_array({.view = raveled(whole), .indices = raveled(indices)}, spread);
    assign(target, {whole});
    return;
  }
  indices =
      indices->type.is_bool ? places_of_nonzeros(indices) : wrapped(indices, target->shape.rows);
  const std::size_t count = indices->shape.rows;
  const value_ptr fitted =
      by_columns ? turned(broadcast_to(values, {2, target->shape.cols, count}))
                 : broadcast_to(values, {target->shape.rank, count, target->shape.cols});
  with_index_errors([&] { assign(target, {.fitted = fitted, .indices = compute(indices)}); });
}

bool is_same_view(const value& a, const value& b) {
  return a.elements().data == b.elements().data && a.elements().at == b.elements().at &&
         a.shape == b.shape;
}

void set_item(const array& self, nb::handle key, nb::handle given) {
  const selection picked = key.ptr() == Py_Ellipsis ? selection{compute(self.held())}
                                                    : key_reader(self.held()).read(key);
  const value_ptr& target = picked.view;
  const value_ptr values = value_from(given, target->device(), target->type);
  if (picked.indices) {
    set_by_array(picked, values);
    return;
  }
  const value_ptr fitted = reversed(broadcast_to(values, target->shape), picked.is_reversed);
  // Python ends `x[a:b] += y` with such an assignment.
  if (is_same_view(*fitted, *target) && !target->owner().is_read_only) {
    return;
  }
  const array* const known = as_array(given);
  assign(target, {.fitted = fitted,
                  .given = known != nullptr ? known->held().get() : nullptr,
                  .is_temporary = Py_REFCNT(given.ptr()) == 1 && fitted->names == 1});
}

std::size_t length_of(const array& self) {
  if (self->shape.rank == 0) {
    raise(PyExc_TypeError, {"an array without axes has no length"});
  }
  return self->shape.rows;
}

}  // namespace

void bind_indexing(nb::module_& core, array_class& arrays) {
  arrays.def("__getitem__", get_item, "key"_a.none())
      .def("__setitem__", set_item, "key"_a.none(), "value"_a)
      .def("__len__", length_of)
      .def("__iter__", [](nb::pointer_and_handle<array> self) {
        length_of(*self.p);
        return nb::steal(PySeqIter_New(self.h.ptr()));
      });
  core.def("flatnonzero", [](const array& x) {
    const value_ptr places = places_of_nonzeros(x->shape.rank == 0 ? raveled(x.held()) : x.held());
    return array(computed_on(places, x->device()));
  });
}

}  // namespace perch::python
