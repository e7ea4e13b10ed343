#include "host.hpp"

#include <perch/evaluation/host_copy.hpp>

#include <utility>
#include <vector>

#include "evaluation.hpp"
#include "gil.hpp"

namespace perch::python {

host_elements::host_elements(nb::handle host)
    : type(dtype_from(host.attr("dtype"))), shape(extents_from(host.attr("shape"))) {
  if (!host.type().is(numpy().attr("ndarray"))) {
    raise(PyExc_TypeError, {"expected a NumPy array"});
  }
  PyObject_GetBuffer(host.ptr(), &buffer_, PyBUF_ANY_CONTIGUOUS);
  throw_if_raised();
  layout = {type.element, shape.rank, PyBuffer_IsContiguous(&buffer_, 'C') == 0};
}

extents extents_from(nb::handle sizes) {
  std::vector<std::size_t> found;
  const bool is_one = PySequence_Check(sizes.ptr()) == 0;
  for (const nb::handle each : is_one ? nb::make_tuple(sizes) : nb::tuple(sizes)) {
    const Py_ssize_t size = PyNumber_AsSsize_t(each.ptr(), PyExc_ValueError);
    throw_if_raised();
    if (size < 0) {
      fail<shape_error>({"a size cannot be negative, but got ", size});
    }
    found.push_back(static_cast<std::size_t>(size));
  }
  if (found.size() > 2) {
    fail<shape_error>({"an array has at most 2 axes, not ", found.size()});
  }
  const auto rank = static_cast<std::uint8_t>(found.size());
  found.resize(2, 1);
  checked_bytes({element_type::u8, rank}, found[0], found[1]);
  return {rank, found[0], found[1]};
}

value_ptr upload(nb::handle host, device_context& place) {
  const nb::object given = numpy().attr("asarray")(host);
  const bool by_columns = nb::cast<bool>(given.attr("flags").attr("f_contiguous"));
  const nb::object native = numpy_dtype(dtype_from(given.attr("dtype")));
  const host_elements from(numpy().attr("asarray")(given, native, by_columns ? "F" : "C"));
  tensor made = without_gil([&] {
    tensor to = allocate_tensor(place, from.layout, from.shape.rows, from.shape.cols);
    copy_from_host(from.data(), to);
    return to;
  });
  return std::make_shared<value>(std::move(made), from.type);
}

nb::object download(const value_ptr& source) {
  tensor from = compute(source)->elements();
  from.type.column_major = from.at.runs_down();
  nb::object host = numpy().attr("empty")(source->shape.as_tuple(), numpy_dtype(source->type),
                                          from.type.column_major ? "F" : "C");
  const host_elements to(host);
  without_gil([&] { copy_to_host(from, to.data()); });
  return host;
}

}  // namespace perch::python
