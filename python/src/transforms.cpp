#include <perch/backend/operations/fft/operation.hpp>

#include <cstdint>
#include <memory>
#include <optional>

#include "bindings.hpp"
#include "operands.hpp"
#include "shapes.hpp"

namespace perch::python {
namespace {

template <fourier_kind Kind>
array transformed(const array& x, std::optional<std::int64_t> length, std::int64_t axis) {
  const bool down_columns = checked_axis(axis, x->shape.rank) == 0 && x->shape.rank == 2;
  if (length && *length < 1) {
    fail<shape_error>({"a transform needs at least one point, but got ", *length});
  }
  if (Kind == fourier_kind::real_forward && x->type.kind() == category::complex) {
    raise(PyExc_TypeError, {"rfft needs real elements: use fft"});
  }
  const dtype spectrum = promote(solver_type(x->type), category::complex);
  const bool gives_real = Kind == fourier_kind::real_inverse;
  const value_ptr cast = cast_to(x.held(), gives_real ? spectrum : solver_type(x->type));
  const value_ptr signal = down_columns ? turned(cast) : cast;

  std::shared_ptr<const operation> made;
  if (length) {
    made = std::make_shared<const fourier_operation>(
        fourier_form{Kind, static_cast<std::size_t>(*length)});
  }
  const value_ptr result =
      pending({.op = made ? made.get() : &operations::fourier<Kind>, .rank = x->shape.rank},
              gives_real ? spectrum.real_part() : spectrum, {&signal, 1}, made);
  return array(down_columns ? turned(result) : result);
}

}  // namespace

void bind_transforms(nb::module_& core) {
  core.def("fft", transformed<fourier_kind::forward>, "x"_a, "n"_a.none(), "axis"_a);
  core.def("ifft", transformed<fourier_kind::inverse>, "x"_a, "n"_a.none(), "axis"_a);
  core.def("rfft", transformed<fourier_kind::real_forward>, "x"_a, "n"_a.none(), "axis"_a);
  core.def("irfft", transformed<fourier_kind::real_inverse>, "x"_a, "n"_a.none(), "axis"_a);
}

}  // namespace perch::python
