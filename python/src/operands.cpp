#include "operands.hpp"

#include <perch/expression/operators.hpp>
#include <perch/half.hpp>

#include <algorithm>
#include <complex>
#include <cstring>
#include <optional>

#include "array.hpp"
#include "host.hpp"

namespace perch::python {
namespace {

/// NumPy's scalars have a type of their own, even those that derive from Python's.
std::optional<category> category_of_number(nb::handle object) {
  if (PyFloat_CheckExact(object.ptr())) {
    return category::real;
  }
  if (PyLong_Check(object.ptr())) {
    return PyBool_Check(object.ptr()) ? category::boolean : category::integer;
  }
  return PyComplex_CheckExact(object.ptr()) ? std::optional(category::complex) : std::nullopt;
}

/// \param number In the type in which kernels compute with `type`.
template <class Number>
value_ptr constant_with(Number number, dtype type) {
  literal leaf{&operations::constant, type.element, 0, {0, 1, 1}};
  std::memcpy(leaf.value.bytes.data(), &number, sizeof number);
  return pending(leaf, type);
}

value_ptr whole_constant(nb::handle number, dtype type) {
  const nb::int_ whole(number);
  const std::size_t bits = 8 * type.bytes() - (type.is_unsigned() ? 0 : 1);
  const std::uint64_t greatest = UINT64_MAX >> (64 - bits);
  const std::int64_t least = type.is_unsigned() ? 0 : -static_cast<std::int64_t>(greatest) - 1;
  if (whole < nb::int_(least) || whole > nb::int_(greatest)) {
    raise(PyExc_OverflowError, {"a Python integer is out of range for ", type.name()});
  }
  return integer_constant(PyLong_AsUnsignedLongLongMask(whole.ptr()), type);
}

const function& conversion(dtype from, dtype to) {
  if (to.is_bool) {
    return functions::is_nonzero.of(from.element);
  }
  if (from.kind() == category::complex && to.kind() != category::complex) {
    raise(PyExc_TypeError,
          {"cannot convert ", from.name(), " to ", to.name(), ": use real, imag or abs"});
  }
  if (to.kind() == category::complex && from.kind() != category::complex) {
    return functions::to_complex;
  }
  if (to.kind() == category::integer && from.kind() == category::real) {
    return functions::saturate;
  }
  const bool would_round_twice = to.kind() == category::real && to.is_narrow() &&
                                 working_type(from.element) != element_type::f32;
  return would_round_twice ? functions::round_once.of(from.element) : functions::convert;
}

}  // namespace

value_ptr cast_to(const value_ptr& source, dtype type) {
  if (source->type == type) {
    return source;
  }
  return pending(conversion(source->type, type), type, source->shape.rank, {source});
}

value_ptr integer_constant(std::size_t number, dtype type) {
  return type.bytes() == 8 ? constant_with(std::uint64_t{number}, type)
                           : constant_with(static_cast<std::uint32_t>(number), type);
}

value_ptr constant_from(nb::handle number, dtype type) {
  if (type.is_bool) {
    return integer_constant(nb::bool_(number) ? 1 : 0, type);
  }
  if (type.kind() == category::integer) {
    return whole_constant(number, type);
  }
  const Py_complex parts = type.kind() == category::complex
                               ? PyComplex_AsCComplex(number.ptr())
                               : Py_complex{PyFloat_AsDouble(number.ptr()), 0};
  throw_if_raised();
  const std::complex<double> exact(parts.real, parts.imag);
  switch (type.element) {
    case element_type::f16:
      return constant_with<float>(half(parts.real), type);
    case element_type::bf16:
      return constant_with<float>(bfloat16(parts.real), type);
    case element_type::f32:
    case element_type::c32:
      return constant_with(std::complex<float>(exact), type);
    default:
      return constant_with(exact, type);
  }
}

value_ptr positions(const extents& shape, std::size_t down, std::size_t across) {
  return pending({&operations::positions,
                  uint64.element,
                  shape.rank,
                  {0, shape.rows, shape.cols, down, across}},
                 uint64);
}

bool is_operand(nb::handle object) {
  return as_array(object) != nullptr || category_of_number(object) ||
         nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object) ||
         nb::isinstance(object, numpy().attr("ndarray")) ||
         nb::isinstance(object, numpy().attr("generic"));
}

value_ptr value_from(nb::handle object, device_context* place) {
  if (const array* const known = as_array(object)) {
    return known->held();
  }
  const nb::object host = numpy().attr("asarray")(object);
  if (nb::cast<int>(host.attr("ndim")) == 0) {
    const dtype type = dtype_from(host.attr("dtype"));
    return constant_from(host.attr("item")(), type);
  }
  return upload(host, place != nullptr ? *place : place_or_default({}));
}

value_ptr value_from(nb::handle object, device_context* place, dtype type) {
  return category_of_number(object) ? constant_from(object, type)
                                    : cast_to(value_from(object, place), type);
}

arguments::arguments(std::initializer_list<nb::handle> given, device_context* place) {
  for (const nb::handle each : given) {
    if (const array* const known = as_array(each)) {
      values_[size_] = known->held();
      place = place != nullptr ? place : values_[size_]->device();
    }
    given_[size_++] = each;
  }
  for (std::size_t n = 0; n < size_; ++n) {
    if (!values_[n] && !category_of_number(given_[n])) {
      values_[n] = value_from(given_[n], place);
    }
  }
}

dtype arguments::common_type() const {
  dtype type = boolean;
  category numbers = category::boolean;
  for (std::size_t n = 0; n < size_; ++n) {
    if (values_[n]) {
      type = promote(type, values_[n]->type);
    } else {
      numbers = std::max(numbers, category_of_number(given_[n]).value_or(numbers));
    }
  }
  return promote(type, numbers);
}

value_ptr arguments::as(std::size_t n, dtype type) const {
  return values_[n] ? cast_to(values_[n], type) : constant_from(given_[n], type);
}

}  // namespace perch::python
