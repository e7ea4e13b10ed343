#include <perch/backend/error.hpp>

#include <exception>

#include "bindings.hpp"

namespace perch::python {
namespace {

/// A compiler's log need not be valid UTF-8, which the format `%s` forgives.
void set_error(const char* type, const error& failure) {
  PyErr_Format(nb::module_::import_("perch._errors").attr(type).ptr(), "%s", failure.what());
}

}  // namespace

void bind_errors() {
  nb::register_exception_translator([](const std::exception_ptr& failure, void* /*payload*/) {
    try {
      std::rethrow_exception(failure);
    } catch (const shape_error& each) {
      set_error("ShapeError", each);
    } catch (const numerical_error& each) {
      set_error("NumericalError", each);
    } catch (const out_of_memory& each) {
      set_error("OutOfMemoryError", each);
    } catch (const device_error& each) {
      set_error("DeviceError", each);
    } catch (const build_error& each) {
      set_error("BuildError", each);
    } catch (const error& each) {
      set_error("Error", each);
    }
  });
}

}  // namespace perch::python
