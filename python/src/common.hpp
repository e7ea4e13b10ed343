/// \file
/// The names that every file of the extension uses.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <perch/backend/text.hpp>

namespace perch::python {

namespace nb = nanobind;
using namespace nb::literals;
using namespace detail;

/// Raises one of Python's own exceptions. The GIL is held.
[[noreturn]] inline void raise(PyObject* type, phrases message) {
  PyErr_SetString(type, join(message).c_str());
  throw nb::python_error();
}

/// Throws what a call of Python's C API has raised, if anything.
inline void throw_if_raised() {
  if (PyErr_Occurred() != nullptr) {
    throw nb::python_error();
  }
}

inline nb::module_ numpy() { return nb::module_::import_("numpy"); }

}  // namespace perch::python
