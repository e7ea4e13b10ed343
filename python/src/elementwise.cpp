#include "elementwise.hpp"

#include <perch/expression/element_functions.hpp>
#include <perch/expression/operators.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "bindings.hpp"
#include "operands.hpp"
#include "shapes.hpp"

namespace perch::python {
namespace {

/// In which type a function takes its arguments, given their common one.
enum class takes : std::uint8_t {
  any,
  numbers,     ///< Not bool.
  quantities,  ///< Bool becomes int8.
  floats,      ///< Bool and integers become the smallest real type that holds them.
  doubles,     ///< They become float64.
  truths,      ///< All become bool.
};

enum class gives : std::uint8_t { same, real_part, truth };

/// One of NumPy's universal functions.
struct ufunc {
  const char* name;
  std::size_t arity;
  const overloads* code;
  takes input;
  gives output;
  const char* summary;
  const overloads* for_bool = code;
  bool needs_remainder = false;  ///< Its code has `fmod(a, b)` as `c`.
};

constexpr overloads integer_only(std::string_view code) { return {{}, {}, cheap(code)}; }

/// Rounding leaves an integer as it is.
constexpr overloads rounding(const overloads& real) { return {real.real, {}, cheap("a")}; }

/// What NumPy has, and the C++ library has not.
namespace spelled {

constexpr overloads bitwise_and = integer_only("a & b");
constexpr overloads bitwise_or = integer_only("a | b");
constexpr overloads bitwise_xor = integer_only("a ^ b");
constexpr overloads invert = integer_only("~a");
constexpr overloads floor = rounding(functions::opencl_floor);
constexpr overloads ceil = rounding(functions::opencl_ceil);
constexpr overloads trunc = rounding(functions::opencl_trunc);
constexpr overloads is_nan{functions::is_nan.real, cheap("(T)(any(isnan(a)), 0)")};
constexpr overloads is_infinite{functions::is_infinite.real, cheap("(T)(any(isinf(a)), 0)")};
constexpr overloads is_finite{functions::is_finite.real, cheap("(T)(all(isfinite(a)), 0)")};
constexpr overloads floor_divide{
    cheap("b == (T)(0) ? a / b : rint((a - c) / b) -"
          " (c != (T)(0) && (c < (T)(0)) != (b < (T)(0)) ? (T)(1) : (T)(0))"),
    {},
    cheap("b == (T)(0) || (b < (T)(0) && b == (T)(-1)) ? WRAPPING(a, *, b)"
          " : a / (b == (T)(0) || (b < (T)(0) && b == (T)(-1)) ? (T)(1) : b) -"
          " (c != (T)(0) && (c < (T)(0)) != (b < (T)(0)) ? (T)(1) : (T)(0))")};
constexpr overloads remainder{
    cheap("c == (T)(0) ? copysign(c, b) : (c < (T)(0)) != (b < (T)(0)) ? c + b : c"),
    {},
    cheap("c != (T)(0) && (c < (T)(0)) != (b < (T)(0)) ? WRAPPING(c, +, b) : c")};

}  // namespace spelled

constexpr ufunc of_floats(const char* name, const overloads& code, const char* summary) {
  return {name, 1, &code, takes::floats, gives::same, summary};
}

constexpr ufunc comparison(const char* name, const overloads& code, const char* summary) {
  return {name, 2, &code, takes::any, gives::truth, summary};
}

constexpr ufunc dividing(const char* name, const overloads& code, const char* summary) {
  return {name, 2, &code, takes::quantities, gives::same, summary, &code, true};
}

// clang-format off
constexpr std::array ufuncs = std::to_array<ufunc>({
    {"add", 2, &functions::add, takes::any, gives::same, "x + y", &spelled::bitwise_or},
    {"subtract", 2, &functions::subtract, takes::numbers, gives::same, "x - y"},
    {"multiply", 2, &functions::multiply, takes::any, gives::same, "x * y"},
    {"divide", 2, &functions::divide, takes::doubles, gives::same, "x / y"},
    dividing("floor_divide", spelled::floor_divide, "x // y"),
    dividing("remainder", spelled::remainder, "x % y, with the sign of y"),
    {"power", 2, &functions::opencl_pow, takes::quantities, gives::same, "x ** y"},
    {"negative", 1, &functions::negate, takes::numbers, gives::same, "-x"},
    comparison("equal", functions::equal, "x == y"),
    comparison("not_equal", functions::unequal, "x != y"),
    comparison("less", functions::less, "x < y"),
    comparison("less_equal", functions::less_equal, "x <= y"),
    comparison("greater", functions::greater, "x > y"),
    comparison("greater_equal", functions::greater_equal, "x >= y"),
    {"bitwise_and", 2, &spelled::bitwise_and, takes::any, gives::same, "x & y"},
    {"bitwise_or", 2, &spelled::bitwise_or, takes::any, gives::same, "x | y"},
    {"bitwise_xor", 2, &spelled::bitwise_xor, takes::any, gives::same, "x ^ y"},
    {"invert", 1, &spelled::invert, takes::any, gives::same, "~x", &functions::logical_not},
    {"logical_and", 2, &spelled::bitwise_and, takes::truths, gives::same, "Whether both are nonzero"},
    {"logical_or", 2, &spelled::bitwise_or, takes::truths, gives::same, "Whether either is nonzero"},
    {"logical_not", 1, &functions::logical_not, takes::truths, gives::same, "Whether x is zero"},
    {"maximum", 2, &functions::larger, takes::any, gives::same, "The greater, or NaN if either is"},
    {"minimum", 2, &functions::smaller, takes::any, gives::same, "The lesser, or NaN if either is"},
    {"abs", 1, &functions::absolute, takes::any, gives::real_part, "The absolute value"},
    {"sign", 1, &functions::signum, takes::numbers, gives::same, "The sign, as -1, 0 or 1"},
    {"conj", 1, &functions::conjugate, takes::quantities, gives::same, "The complex conjugate"},
    {"real", 1, &functions::real_part, takes::any, gives::real_part, "The real part"},
    {"imag", 1, &functions::imaginary_part, takes::any, gives::real_part, "The imaginary part"},
    {"angle", 1, &functions::phase, takes::floats, gives::real_part, "The phase in radians"},
    {"floor", 1, &spelled::floor, takes::any, gives::same, "The nearest integer downwards"},
    {"ceil", 1, &spelled::ceil, takes::any, gives::same, "The nearest integer upwards"},
    {"trunc", 1, &spelled::trunc, takes::any, gives::same, "The nearest integer towards zero"},
    of_floats("rint", functions::opencl_rint, "The nearest integer, and of two the even one"),
    {"isnan", 1, &spelled::is_nan, takes::floats, gives::truth, "Whether x is NaN"},
    {"isinf", 1, &spelled::is_infinite, takes::floats, gives::truth, "Whether x is infinite"},
    {"isfinite", 1, &spelled::is_finite, takes::floats, gives::truth, "Whether x is finite"},
    of_floats("sqrt", functions::opencl_sqrt, "The square root"),
    of_floats("exp", functions::opencl_exp, "The exponential"),
    of_floats("expm1", functions::opencl_expm1, "exp(x) - 1, accurate near zero"),
    of_floats("log", functions::opencl_log, "The natural logarithm"),
    of_floats("log1p", functions::opencl_log1p, "log(1 + x), accurate near zero"),
    of_floats("log2", functions::opencl_log2, "The logarithm to base 2"),
    of_floats("log10", functions::opencl_log10, "The logarithm to base 10"),
    of_floats("sin", functions::opencl_sin, "The sine"),
    of_floats("cos", functions::opencl_cos, "The cosine"),
    of_floats("tan", functions::opencl_tan, "The tangent"),
    of_floats("arcsin", functions::opencl_asin, "The inverse sine"),
    of_floats("arccos", functions::opencl_acos, "The inverse cosine"),
    of_floats("arctan", functions::opencl_atan, "The inverse tangent"),
    of_floats("sinh", functions::opencl_sinh, "The hyperbolic sine"),
    of_floats("cosh", functions::opencl_cosh, "The hyperbolic cosine"),
    of_floats("tanh", functions::opencl_tanh, "The hyperbolic tangent"),
    {"arctan2", 2, &functions::opencl_atan2, takes::floats, gives::same, "The phase of y + 1j * x"},
    {"hypot", 2, &functions::opencl_hypot, takes::floats, gives::same, "abs(x + 1j * y)"},
});
// clang-format on

consteval const ufunc* ufunc_named(std::string_view name) {
  const ufunc* found = ufuncs.data();
  while (found->name != name) {
    ++found;
  }
  return found;
}

dtype input_type(takes rule, dtype common) {
  const bool is_whole = common.kind() < category::real;
  switch (rule) {
    case takes::quantities:
      return common.is_bool ? dtype{element_type::i8} : common;
    case takes::floats:
      return is_whole ? promote(common, dtype{element_type::f16}) : common;
    case takes::doubles:
      return is_whole ? float64 : common;
    case takes::truths:
      return boolean;
    default:
      return common;
  }
}

value_ptr call_ufunc(const ufunc& called, const arguments& given) {
  const dtype type = input_type(called.input, given.common_type());
  const function& code = (type.is_bool ? called.for_bool : called.code)->of(type.element);
  if (code.source.code.empty() || (type.is_bool && called.input == takes::numbers)) {
    raise(PyExc_TypeError, {called.name, " is not defined for ", type.name(), ": use astype"});
  }
  std::array<value_ptr, arguments::most> operands;
  std::size_t count = 0;
  for (; count < given.size(); ++count) {
    operands[count] = given.as(count, type);
  }
  if (called.needs_remainder) {
    operands[count++] = map_elements(functions::opencl_fmod, {operands[0], operands[1]});
  }
  const dtype result = called.output == gives::real_part ? type.real_part() : type;
  const value_ptr made = map_elements(code, result, {operands.data(), count});
  return called.output == gives::truth ? cast_to(made, boolean) : made;
}

value_ptr by_squaring(const value_ptr& base, std::uint64_t exponent) {
  if (exponent <= 1) {
    return exponent == 1 ? copy_of(base)
                         : map_elements(functions::greater_equal, {base, base});  // All ones.
  }
  const value_ptr root = exponent < 4 ? base : by_squaring(base, exponent / 2);
  const value_ptr square = map_elements(functions::multiply, {root, root});
  return exponent % 2 == 0 ? square : map_elements(functions::multiply, {square, base});
}

value_ptr call_binary(const ufunc& called, nb::handle x, nb::handle y) {
  const arguments given({x, y});
  if (&called == ufunc_named("power") && PyLong_CheckExact(y.ptr())) {
    const dtype type = input_type(called.input, given.common_type());
    std::uint64_t exponent = 0;
    const bool is_natural = nb::try_cast(y, exponent);
    if (type.kind() == category::integer && !is_natural) {
      raise(PyExc_ValueError, {"the exponent of integers must be from 0 to 2**64 - 1"});
    }
    if (type.kind() == category::integer || exponent == 2) {
      return by_squaring(given.as(0, type), exponent);
    }
  }
  return call_ufunc(called, given);
}

/// A result that has no array among its operands goes to the default device.
array result_of(const value_ptr& made) {
  made->home = made->home != nullptr ? made->home : &place_or_default({});
  return array(made);
}

nb::object call_operator(const ufunc& called, nb::handle x, nb::handle y) {
  if (!is_operand(x) || !is_operand(y)) {
    return nb::not_implemented();
  }
  return nb::cast(result_of(call_binary(called, x, y)));
}

nb::object call_in_place(const ufunc& called, nb::pointer_and_handle<array> self, nb::handle y) {
  if (!is_operand(y)) {
    return nb::not_implemented();
  }
  const value_ptr& target = compute(self.p->held());
  const value_ptr result = call_binary(called, self.h, y);
  require_same_kind(result->type, target->type);
  if (result->shape != target->shape) {
    fail<shape_error>({"cannot store ", result->shape.text(), " in ", target->shape.text()});
  }
  const array* const given = as_array(y);
  assign(target, {cast_to(result, target->type), given != nullptr ? given->held().get() : nullptr});
  return nb::borrow(self.h);
}

void bind_operator(array_class& arrays, const std::string& name, const ufunc* called) {
  using self = nb::pointer_and_handle<array>;
  arrays.def(("__" + name + "__").c_str(),
             [called](self x, nb::handle y) { return call_operator(*called, x.h, y); },
             nb::is_operator());
  if (called->output != gives::truth) {
    arrays.def(("__r" + name + "__").c_str(),
               [called](self y, nb::handle x) { return call_operator(*called, x, y.h); },
               nb::is_operator());
    arrays.def(("__i" + name + "__").c_str(),
               [called](self x, nb::handle y) { return call_in_place(*called, x, y); },
               nb::is_operator());
  }
}

auto unary_method(const ufunc* called) {
  return [called](nb::pointer_and_handle<array> self) {
    return result_of(call_ufunc(*called, arguments({self.h})));
  };
}

/// A part of complex numbers is a copy, so a write to it would be lost.
auto part_property(const ufunc* called) {
  return [called](nb::pointer_and_handle<array> self) {
    array part = unary_method(called)(self);
    part->is_read_only = true;
    return part;
  };
}

array choose_where(nb::handle condition, nb::handle x, nb::handle y) {
  const array* const known = as_array(condition);
  const arguments choices({x, y}, known != nullptr ? known->held()->device() : nullptr);
  const dtype type = choices.common_type();
  const value_ptr then = choices.as(0, type);
  const value_ptr otherwise = choices.as(1, type);
  device_context* const place = then->device() != nullptr ? then->device() : otherwise->device();
  return result_of(chosen(value_from(condition, place, boolean), then, otherwise));
}

}  // namespace

value_ptr map_elements(const function& code, dtype result, std::span<const value_ptr> operands) {
  extents shape = operands.front()->shape;
  for (const value_ptr& each : operands.subspan(1)) {
    shape = broadcast_shape(shape, each->shape);
  }
  std::array<value_ptr, arguments::most> fitted;
  for (std::size_t n = 0; n < operands.size(); ++n) {
    fitted[n] = broadcast_operand(operands[n], shape);
  }
  return pending({.op = &code, .rank = shape.rank}, result, {fitted.data(), operands.size()});
}

value_ptr chosen(const value_ptr& condition, const value_ptr& then, const value_ptr& otherwise) {
  return map_elements(functions::choose, then->type, std::array{condition, then, otherwise});
}

void require_same_kind(dtype result, dtype target) {
  const bool loses_sign = target.is_unsigned() && !result.is_unsigned();
  if (result.kind() > target.kind() || loses_sign) {
    raise(PyExc_TypeError,
          {"cannot store a result of ", result.name(), " in place of ", target.name()});
  }
}

void bind_elementwise(nb::module_& core, array_class& arrays) {
  for (const ufunc& each : ufuncs) {
    const std::string doc = join({each.summary, ", element by element."});
    if (each.arity == 1) {
      core.def(
          each.name, [&each](nb::handle x) { return result_of(call_ufunc(each, arguments({x}))); },
          "x"_a, doc.c_str());
    } else {
      core.def(
          each.name,
          [&each](nb::handle x, nb::handle y) { return result_of(call_binary(each, x, y)); }, "x"_a,
          "y"_a, doc.c_str());
    }
  }
  core.def("where", choose_where, "condition"_a, "x"_a, "y"_a,
           "x where the condition is nonzero, and y elsewhere.");

  bind_operator(arrays, "add", ufunc_named("add"));
  bind_operator(arrays, "sub", ufunc_named("subtract"));
  bind_operator(arrays, "mul", ufunc_named("multiply"));
  bind_operator(arrays, "truediv", ufunc_named("divide"));
  bind_operator(arrays, "floordiv", ufunc_named("floor_divide"));
  bind_operator(arrays, "mod", ufunc_named("remainder"));
  bind_operator(arrays, "pow", ufunc_named("power"));
  bind_operator(arrays, "and", ufunc_named("bitwise_and"));
  bind_operator(arrays, "or", ufunc_named("bitwise_or"));
  bind_operator(arrays, "xor", ufunc_named("bitwise_xor"));
  bind_operator(arrays, "eq", ufunc_named("equal"));
  bind_operator(arrays, "ne", ufunc_named("not_equal"));
  bind_operator(arrays, "lt", ufunc_named("less"));
  bind_operator(arrays, "le", ufunc_named("less_equal"));
  bind_operator(arrays, "gt", ufunc_named("greater"));
  bind_operator(arrays, "ge", ufunc_named("greater_equal"));
  arrays.attr("__hash__") = nb::none();
  arrays.def("__neg__", unary_method(ufunc_named("negative")))
      .def("__pos__", [](const array& self) { return array(copy_of(self.held())); })
      .def("__abs__", unary_method(ufunc_named("abs")))
      .def("__invert__", unary_method(ufunc_named("invert")))
      .def("conj", unary_method(ufunc_named("conj")), "The complex conjugates.")
      .def_prop_ro("real", part_property(ufunc_named("real")), "The real parts, read-only.")
      .def_prop_ro("imag", part_property(ufunc_named("imag")), "The imaginary parts, read-only.");
}

}  // namespace perch::python
