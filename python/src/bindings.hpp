/// \file
/// The parts of the module. Each is defined in the file of its name.
#pragma once

#include "array.hpp"

namespace perch::python {

using array_class = nb::class_<array>;

void bind_errors();
void bind_devices(nb::module_& core);
void bind_array(array_class& arrays);
void bind_creation(nb::module_& core);
void bind_elementwise(nb::module_& core, array_class& arrays);
void bind_indexing(nb::module_& core, array_class& arrays);
void bind_reductions(nb::module_& core, array_class& arrays);
void bind_products(nb::module_& core, array_class& arrays);
void bind_transforms(nb::module_& core);
void bind_scopes(nb::module_& core);
void bind_opencl(nb::module_& core);
void bind_dense(nb::module_& core);
void bind_sparse(nb::module_& core);
void bind_solvers(nb::module_& core);

}  // namespace perch::python
