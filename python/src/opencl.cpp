#include <perch/backend/opencl.hpp>
#include <perch/evaluation/buffer_access.hpp>
#include <perch/evaluation/host_copy.hpp>

#include <cstdint>
#include <utility>

#include "bindings.hpp"
#include "gil.hpp"
#include "host.hpp"

namespace perch::python {
namespace {

template <class Handle>
Handle handle_of(nb::handle object, const char* type) {
  if (!nb::isinstance(object, nb::module_::import_("pyopencl").attr(type))) {
    raise(PyExc_TypeError, {"expected a pyopencl.", type});
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): PyOpenCL gives its handles as integers.
  return reinterpret_cast<Handle>(nb::cast<std::intptr_t>(object.attr("int_ptr")));
}

device adopt_queue(nb::handle queue) {
  auto* const handle = handle_of<cl_command_queue>(queue, "CommandQueue");
  return without_gil([&] { return device::adopt(cl::CommandQueue(handle, true)); });
}

/// Calls `use` with the elements at the start of a buffer, and waits until it is done with them.
template <std::invocable<const tensor&> Use>
void with_buffer(nb::handle buffer, device place, tensor_type type, const extents& shape,
                 const Use& use) {
  auto* const handle = handle_of<cl_mem>(buffer, "Buffer");
  run_algorithm([&] {
    tensor elements(type);
    ownership wrapper;
    wrap_buffer(wrapper, elements, handle, shape.rows, shape.cols, context_of(place));
    use(elements);
  });
}

array copy_from_buffer(nb::handle buffer, device place, nb::handle sizes, nb::handle named,
                       bool by_columns) {
  const extents shape = extents_from(sizes);
  const dtype type = dtype_from(named);
  tensor made({type.element, shape.rank, by_columns});
  with_buffer(buffer, place, made.type, shape, [&](const tensor& from) {
    made = allocate_tensor(context_of(place), from.type, shape.rows, shape.cols);
    copy_elements(from, made);
  });
  return array(std::make_shared<value>(std::move(made), type));
}

void copy_to_buffer(const array& source, nb::handle buffer, device place) {
  const tensor from = input_of(source.held());
  with_buffer(buffer, place, {from.type.element, from.type.rank}, source->shape,
              [&](const tensor& to) { copy_elements(from, to); });
}

}  // namespace

void bind_opencl(nb::module_& core) {
  core.def("adopt_queue", adopt_queue);
  core.def("copy_from_buffer", copy_from_buffer);
  core.def("copy_to_buffer", copy_to_buffer);
}

}  // namespace perch::python
