#include "bindings.hpp"

NB_MODULE(_core, core) {
  using namespace perch::python;
  // A daemon thread may still hold arrays at the exit.
  nb::set_leak_warnings(false);
  bind_errors();
  bind_devices(core);
  array_class arrays(core, "Array", nb::is_final(),
                     "An array of at most two axes, on a device. `perch.asarray` makes one.");
  bind_array(arrays);
  bind_creation(core);
  bind_elementwise(core, arrays);
  bind_indexing(core, arrays);
  bind_reductions(core, arrays);
  bind_products(core, arrays);
  bind_transforms(core);
  bind_scopes(core);
  bind_opencl(core);
  bind_dense(core);
  bind_sparse(core);
  bind_solvers(core);
}
