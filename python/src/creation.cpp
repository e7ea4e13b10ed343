#include <perch/generators.hpp>

#include <cstdint>
#include <optional>

#include "bindings.hpp"
#include "host.hpp"
#include "operands.hpp"
#include "shapes.hpp"
#include "sharing.hpp"

namespace perch::python {
namespace {

template <real_element T>
const function& distribution_for(bool is_normal) {
  return is_normal ? normal<T> : uniform<T>;
}

const function& distribution_for(dtype type, bool is_normal) {
  switch (type.element) {
    case element_type::f32:
      return distribution_for<float>(is_normal);
    case element_type::f64:
      return distribution_for<double>(is_normal);
    case element_type::f16:
      return distribution_for<half>(is_normal);
    case element_type::bf16:
      return distribution_for<bfloat16>(is_normal);
    default:
      raise(PyExc_TypeError, {"random numbers need a real floating dtype, not ", type.name()});
  }
}

array random_numbers(bool is_normal, nb::handle sizes, std::uint64_t seed, nb::handle named,
                     std::optional<device> place) {
  const extents shape = extents_from(sizes);
  const dtype type = dtype_from(named);
  const extents drawn = shape.rank == 0 ? extents{1} : shape;
  const value_ptr numbers =
      pending(distribution_for(type, is_normal), type, drawn.rank,
              {positions(drawn, drawn.cols, 1), integer_constant(seed, uint64)});
  numbers->home = &place_or_default(place);
  return array(reshaped(compute(numbers), shape));
}

array filled_with(nb::handle sizes, nb::handle number, nb::handle type,
                  std::optional<device> place) {
  const extents shape = extents_from(sizes);
  device_context& home = place_or_default(place);
  const value_ptr spread = broadcast_to(value_from(number, &home, dtype_from(type)), shape);
  if (spread->step().op != &operations::constant) {
    return array(computed_on(spread, &home));
  }
  // As a leaf alone, it runs the program that fills every other array of its type.
  spread->home = &home;
  return array(compute(spread));
}

array counted_to(nb::handle size, std::optional<device> place) {
  const value_ptr numbers = cast_to(positions({1, extents_from(size).size()}, 1, 0), int64);
  numbers->home = &place_or_default(place);
  return array(numbers);
}

}  // namespace

void bind_creation(nb::module_& core) {
  const auto place = "device"_a.none();
  core.def("full", filled_with, "shape"_a, "value"_a, "dtype"_a, place);
  core.def("count_to", counted_to, "size"_a, place);
  core.def("random", random_numbers, "is_normal"_a, "shape"_a, "seed"_a, "dtype"_a, place);
  core.def(
      "upload",
      [](nb::handle host, std::optional<device> to) {
        return array(upload(host, place_or_default(to)));
      },
      "host"_a, place);
  core.def(
      "borrow",
      [](nb::handle host, std::optional<device> to) {
        return array(borrow_from_numpy(host, place_or_default(to)));
      },
      "host"_a, place);
  core.def("shares_host_memory", [](device of) { return shares_host_memory(context_of(of)); });
}

}  // namespace perch::python
