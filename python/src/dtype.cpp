#include "dtype.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace perch::python {
namespace {

/// In the order of `element_type`, and then bool.
constexpr std::array<const char*, element_table.size() + 1> dtype_names{
    "float32", "float64", "float16", "bfloat16", "complex64", "complex128", "int8", "uint8",
    "int16",   "uint16",  "int32",   "uint32",   "int64",     "uint64",     "bool"};

std::size_t number_of(dtype type) {
  return type.is_bool ? element_table.size() : static_cast<std::size_t>(type.element);
}

/// They are never released, since statics outlive the interpreter.
const std::array<nb::handle, dtype_names.size()>& numpy_dtypes() {
  static std::array<nb::handle, dtype_names.size()> all;
  if (!all.back().is_valid()) {
    nb::module_::import_("ml_dtypes");  // It teaches NumPy bfloat16.
    for (std::size_t n = 0; n < all.size(); ++n) {
      all[n] = numpy().attr("dtype")(dtype_names[n]).release();
    }
  }
  return all;
}

dtype promote_integers(dtype a, dtype b) {
  if (a.is_unsigned() == b.is_unsigned()) {
    return a.bytes() > b.bytes() ? a : b;
  }
  const auto [without_sign, with_sign] = a.is_unsigned() ? std::pair(a, b) : std::pair(b, a);
  if (with_sign.bytes() > without_sign.bytes()) {
    return with_sign;
  }
  switch (without_sign.bytes()) {
    case 1:
      return {element_type::i16};
    case 2:
      return {element_type::i32};
    case 4:
      return int64;
    default:
      return float64;
  }
}

/// The size of the smallest real type that holds its numbers, as far as any does.
std::size_t real_bytes(dtype type) {
  return type.kind() == category::integer ? 2 * type.bytes() : type.real_part().bytes();
}

}  // namespace

category dtype::kind() const {
  if (is_bool) {
    return category::boolean;
  }
  if (facts(element).kind == number_kind::integer) {
    return category::integer;
  }
  return is_complex(element) ? category::complex : category::real;
}

const char* dtype::name() const { return dtype_names[number_of(*this)]; }

dtype dtype::real_part() const {
  if (!is_complex(element)) {
    return *this;
  }
  return element == element_type::c32 ? float32 : float64;
}

dtype promote(dtype a, dtype b) {
  if (a.kind() < b.kind()) {
    std::swap(a, b);
  }
  if (a == b || b.is_bool) {
    return a;
  }
  if (a.kind() == category::integer) {
    return promote_integers(a, b);
  }
  const bool needs_64_bits = std::max(real_bytes(a), real_bytes(b)) > 4;
  if (a.kind() == category::complex) {
    return {needs_64_bits ? element_type::c64 : element_type::c32};
  }
  if (b.bytes() == 1) {
    return a;
  }
  return needs_64_bits ? float64 : float32;
}

dtype promote(dtype array, category number) {
  if (number <= array.kind()) {
    return array;
  }
  if (number == category::complex) {
    const bool is_single = array.kind() == category::real && array != float64;
    return {is_single ? element_type::c32 : element_type::c64};
  }
  return number == category::real ? float64 : int64;
}

dtype solver_type(dtype type) {
  return type.kind() < category::real ? float64 : promote(type, float32);
}

dtype dtype_from(nb::handle named) {
  const auto& all = numpy_dtypes();
  const nb::object wanted = numpy().attr("dtype")(named).attr("newbyteorder")("=");
  for (std::size_t n = 0; n < all.size(); ++n) {
    if (wanted.equal(all[n])) {
      return n == element_table.size() ? boolean : dtype{static_cast<element_type>(n)};
    }
  }
  raise(PyExc_TypeError, {"Perch has no arrays of dtype ", nb::str(wanted).c_str()});
}

nb::object numpy_dtype(dtype type) { return nb::borrow(numpy_dtypes()[number_of(type)]); }

}  // namespace perch::python
