/// \file
/// Copies between values and NumPy's arrays.
#pragma once

#include "value.hpp"

namespace perch::python {

/// The memory of a NumPy array that is contiguous by rows or by columns.
class host_elements {
 public:
  explicit host_elements(nb::handle host);
  host_elements(const host_elements&) = delete;
  host_elements& operator=(const host_elements&) = delete;
  ~host_elements() { PyBuffer_Release(&buffer_); }

  dtype type;
  extents shape;
  tensor_type layout;

  [[nodiscard]] void* data() const { return buffer_.buf; }
  [[nodiscard]] bool is_read_only() const { return buffer_.readonly != 0; }

 private:
  Py_buffer buffer_{};
};

/// \param sizes An integer, or a sequence of at most two.
extents extents_from(nb::handle sizes);

/// \param host Anything that `numpy.asarray` takes.
value_ptr upload(nb::handle host, device_context& place);

/// It waits.
nb::object download(const value_ptr& source);

}  // namespace perch::python
