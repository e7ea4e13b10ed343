#include <perch/expression/products.hpp>

#include <algorithm>
#include <string>

#include "bindings.hpp"
#include "elementwise.hpp"
#include "operands.hpp"
#include "reductions.hpp"

namespace perch::python {
namespace {

/// The one that `prod` takes in C++.
const operation& product_for(dtype type, std::uint8_t rank, precision arithmetic) {
  if (type.bytes() == (type.kind() == category::integer ? 1 : 2)) {
    return operations::product<launch_on_tensor_cores>;
  }
  const bool has_choice = rank == 2 && (type.real_part() == float32 || type.real_part() == float64);
  return product_in(has_choice ? arithmetic : precision::ieee, type.element);
}

value_ptr matrix_product(nb::handle x, nb::handle y, precision arithmetic = precision::ieee) {
  const arguments given({x, y});
  const dtype result = given.common_type();
  const dtype type = result.is_bool ? int64 : result;
  const value_ptr a = given.as(0, type);
  const value_ptr b = given.as(1, type);
  const std::uint8_t rank = std::min(a->shape.rank, b->shape.rank);
  const bool are_vectors = a->shape.rank == 1 && b->shape.rank == 1;
  if (rank == 0 || (are_vectors && a->shape != b->shape)) {
    fail<shape_error>({"cannot multiply ", a->shape.text(), " by ", b->shape.text()});
  }
  if (!are_vectors) {
    return cast_to(pending(product_for(type, rank, arithmetic), type, rank, {a, b}), result);
  }
  // As in a product of matrices, the terms of a narrow type are not rounded.
  const dtype wide{working_type(type.element)};
  const value_ptr terms = map_elements(functions::multiply, {cast_to(a, wide), cast_to(b, wide)});
  return compute(cast_to(total_of(terms), result));
}

precision precision_named(const std::string& name) {
  if (name != "ieee" && name != "split" && name != "tf32") {
    raise(PyExc_ValueError, {"the precision must be 'ieee', 'split' or 'tf32'"});
  }
  if (name == "ieee") {
    return precision::ieee;
  }
  return name == "split" ? precision::split : precision::tf32;
}

nb::object product_operator(nb::handle x, nb::handle y) {
  return is_operand(x) && is_operand(y) ? nb::cast(array(matrix_product(x, y)))
                                        : nb::not_implemented();
}

nb::object multiply_in_place(nb::pointer_and_handle<array> self, nb::handle y) {
  const value_ptr& target = compute(self.p->held());
  const value_ptr result = matrix_product(self.h, y);
  require_same_kind(result->type, target->type);
  assign(target, {cast_to(result, target->type)});
  return nb::borrow(self.h);
}

}  // namespace

void bind_products(nb::module_& core, array_class& arrays) {
  using self = nb::pointer_and_handle<array>;
  arrays
      .def(
          "__matmul__", [](self x, nb::handle y) { return product_operator(x.h, y); },
          nb::is_operator())
      .def(
          "__rmatmul__", [](self y, nb::handle x) { return product_operator(x, y.h); },
          nb::is_operator())
      .def("__imatmul__", multiply_in_place, nb::is_operator());
  core.def(
      "matmul",
      [](nb::handle x, nb::handle y, const std::string& arithmetic) {
        return array(matrix_product(x, y, precision_named(arithmetic)));
      },
      "x"_a, "y"_a, nb::kw_only(), "precision"_a = "ieee",
      "x @ y.\n\nThe precisions 'split' and 'tf32' use tensor cores, where there are any. The "
      "first "
      "keeps the accuracy of the dtype. The second rounds float32 to 11 significant bits.");
}

}  // namespace perch::python
