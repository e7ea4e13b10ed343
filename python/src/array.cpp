#include "array.hpp"

#include <perch/evaluation/host_copy.hpp>

#include <cstdint>
#include <optional>

#include "bindings.hpp"
#include "gil.hpp"
#include "host.hpp"
#include "operands.hpp"
#include "shapes.hpp"
#include "sharing.hpp"

namespace perch::python {
namespace {

using array_object = nb::pointer_and_handle<array>;

array copied(const array& self) { return array(copy_of(self.held())); }

/// One size may be -1, and then stands for what the others leave.
array reshape_array(const array& self, const nb::args& given) {
  const bool is_one_sequence = given.size() == 1 && PySequence_Check(given[0].ptr()) != 0;
  nb::list sizes(is_one_sequence ? nb::handle(given[0]) : nb::handle(given));
  for (std::size_t n = 0; n < sizes.size(); ++n) {
    if (nb::object(sizes[n]).equal(nb::int_(-1))) {
      sizes[n] = 1;
      const std::size_t others = extents_from(sizes).size();
      if (others == 0) {
        fail<shape_error>({"a size of -1 cannot stand beside one of 0"});
      }
      sizes[n] = self->shape.size() / others;
    }
  }
  return array(reshaped(self.held(), extents_from(sizes)));
}

array diagonal_view(const array& self, std::int64_t offset) {
  if (self->shape.rank != 2) {
    fail<shape_error>({"only a matrix has diagonals, but the shape is ", self->shape.text()});
  }
  const window whole = compute(self.held())->elements().at;
  const window at = offset < 0 ? whole.transposed() : whole;
  const auto given = static_cast<std::size_t>(offset);
  const std::size_t skipped = std::min(offset < 0 ? 0 - given : given, at.cols);
  const std::size_t length = std::min(at.rows, at.cols - skipped);
  return array(view_of(self.held(), 1,
                       {at.offset + skipped * at.across, length, 1, at.down + at.across, 1}));
}

nb::object only_element(const array& self) {
  if (self->shape.size() != 1) {
    fail<shape_error>({"an array of shape ", self->shape.text(), " is not one number"});
  }
  return download(self.held()).attr("item")();
}

nb::object as_index(const array& self) {
  if (self->shape.rank != 0 || self->type.kind() != category::integer) {
    raise(PyExc_TypeError, {"only an integer array without axes can be an index"});
  }
  return only_element(self);
}

nb::object to_numpy(const array& self, nb::handle type, std::optional<bool> copy) {
  const bool may_copy = copy.value_or(true);
  const nb::object host = may_copy ? download(self.held()) : lend_to_numpy(self.held());
  return numpy().attr("asarray")(host, type, "copy"_a = may_copy ? nb::none() : nb::cast(false));
}

void migrate_array(const array& self, device place) {
  const tensor& elements = compute(self.held())->elements();
  if (&elements.device() == &context_of(place)) {
    return;
  }
  if (self->depends_on_host()) {
    raise(PyExc_ValueError,
          {"an array that shares the host's memory cannot migrate: use to_device"});
  }
  without_gil([&] {
    tensor moving = elements;
    ownership().migrate(moving, context_of(place));
  });
}

nb::object on_device(array_object self, device place) {
  const value_ptr& source = self.p->held();
  if (source->device() == &context_of(place)) {
    return nb::borrow(self.h);
  }
  return nb::cast(array(computed_on(source, &context_of(place))));
}

/// Binds a method that is written in Python, as a function of `perch._protocols`.
void bind_protocol(array_class& arrays, const char* method, const char* function) {
  arrays.def(method, [function](array_object self, const nb::args& args, const nb::kwargs& kwargs) {
    return nb::module_::import_("perch._protocols").attr(function)(self.h, *args, **kwargs);
  });
}

void bind_description(array_class& arrays) {
  arrays
      .def_prop_ro(
          "shape", [](const array& self) { return self->shape.as_tuple(); },
          "The size of each axis.")
      .def_prop_ro(
          "ndim", [](const array& self) { return self->shape.rank; }, "The number of axes.")
      .def_prop_ro(
          "size", [](const array& self) { return self->shape.size(); }, "The number of elements.")
      .def_prop_ro(
          "dtype", [](const array& self) { return numpy_dtype(self->type); },
          "The type of the elements, as NumPy's dtype.")
      .def_prop_ro(
          "device", [](const array& self) { return device(*self->device()); },
          "The device that owns it, on which assignments to it run.");
}

void bind_placement(array_class& arrays) {
  arrays
      .def(
          "evaluate",
          [](array_object self) {
            compute(self.p->held());
            return nb::borrow(self.h);
          },
          "Enqueues its computation if that is pending, and returns it. Only timing needs this.")
      .def("to_device", on_device, "device"_a, "A copy on that device, or itself if it is there.")
      .def("migrate", migrate_array, "device"_a, "Makes that device the owner. Views follow.")
      .def(
          "resident_on",
          [](const array& self, device place) {
            const tensor& elements = compute(self.held())->elements();
            return without_gil([&] { return is_resident(elements, context_of(place)); });
          },
          "device"_a, "Whether that device has its elements, as the owner or in a replica.")
      .def(
          "prefetch",
          [](const array& self, device place) {
            const tensor elements = input_of(self.held());
            return without_gil([&] { return start_prefetch(elements, context_of(place)); });
          },
          "device"_a, "Starts to make a replica on that device.");
}

void bind_rearrangement(array_class& arrays) {
  arrays
      .def_prop_ro(
          "T", [](const array& self) { return array(transposed_view(self.held())); },
          "The transpose, as a view.")
      .def("reshape", reshape_array,
           "The same elements in another shape: a view if they are evenly spaced, or else a copy.")
      .def(
          "ravel", [](const array& self) { return array(raveled(self.held())); },
          "The same as reshape(-1).")
      .def("diagonal", diagonal_view, "offset"_a = 0, "A diagonal of a matrix, as a view.")
      .def("copy", copied, "A copy on the same device.")
      .def("__copy__", copied)
      .def("__deepcopy__", [](const array& self, nb::handle /*memo*/) { return copied(self); })
      .def(
          "astype",
          [](const array& self, nb::handle named) {
            const dtype type = dtype_from(named);
            return type == self->type ? copied(self) : array(cast_to(self.held(), type));
          },
          "dtype"_a, "A copy with elements of another type.");
}

void bind_host_access(array_class& arrays) {
  arrays.def("item", only_element, "Its only element, as a Python number. It waits.")
      .def(
          "tolist", [](const array& self) { return download(self.held()).attr("tolist")(); },
          "Its elements in Python's lists. It waits.")
      .def("__bool__", [](const array& self) { return nb::bool_(only_element(self)); })
      .def("__int__", [](const array& self) { return nb::int_(only_element(self)); })
      .def("__float__", [](const array& self) { return nb::float_(only_element(self)); })
      .def("__complex__",
           [](const array& self) {
             return nb::module_::import_("builtins").attr("complex")(only_element(self));
           })
      .def("__index__", as_index)
      .def("__array__", to_numpy, "dtype"_a = nb::none(), "copy"_a = nb::none());
  // NumPy's arrays then leave their operators to Perch.
  arrays.attr("__array_priority__") = 100;
  bind_protocol(arrays, "__repr__", "represent");
  bind_protocol(arrays, "__str__", "as_text");
  bind_protocol(arrays, "__format__", "formatted");
  bind_protocol(arrays, "__reduce__", "pickled");
  bind_protocol(arrays, "__dlpack__", "to_dlpack");
  bind_protocol(arrays, "__dlpack_device__", "dlpack_device");
}

}  // namespace

void bind_array(array_class& arrays) {
  bind_description(arrays);
  bind_placement(arrays);
  bind_rearrangement(arrays);
  bind_host_access(arrays);
}

}  // namespace perch::python
