/// \file
/// The bodies of `arithmetic.hpp` and `values.hpp`.
#pragma once

#include <perch/expression.hpp>
#include <perch/generators.hpp>
#include <perch/reductions.hpp>
#include <perch/solvers/untyped/arithmetic.hpp>

#include <algorithm>
#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <utility>
#include <vector>

namespace perch::detail::iterative {

template <class Leaf>
any_expression leaf_expression(const Leaf& leaf, tensor_type type) {
  class leaf_node final : public any_expression::tree {
   public:
    explicit leaf_node(Leaf own) : leaf_(std::move(own)) {}
    node_index lower_into(statement& out) const override { return out.add(leaf_); }

   private:
    Leaf leaf_;
  };
  return {std::unique_ptr<const any_expression::tree>(new leaf_node(leaf)), type};
}

class call_node final : public any_expression::tree {
 public:
  call_node(const node& called, std::vector<any_expression> operands)
      : called_(called), operands_(std::move(operands)) {}

  node_index lower_into(statement& out) const override {
    node added = called_;
    for (const any_expression& each : operands_) {
      added.child[added.arity++] = each.lower_into(out);
    }
    return out.add(added);
  }

 private:
  node called_;
  std::vector<any_expression> operands_;
};

PERCH_DECL any_expression call(const operation& op, tensor_type result,
                               std::vector<any_expression> operands) {
  return {std::unique_ptr<const any_expression::tree>(
              new call_node({&op, result.element, result.rank}, std::move(operands))),
          result};
}

/// Writes `value` as an element of `type`.
inline void store_number(number value, element_type type, std::byte* to) {
  const std::array<double, 2> wide{value.real(), value.imag()};
  const std::array<float, 2> narrow{static_cast<float>(wide[0]), static_cast<float>(wide[1])};
  std::memcpy(to, needs_double(type) ? static_cast<const void*>(&wide) : &narrow,
              facts(type).bytes);
}

inline number load_number(const std::byte* from, element_type type) {
  std::array<double, 2> wide{};
  std::array<float, 2> narrow{};
  std::memcpy(needs_double(type) ? static_cast<void*>(&wide) : &narrow, from, facts(type).bytes);
  return needs_double(type) ? number(wide[0], wide[1]) : number(narrow[0], narrow[1]);
}

inline statement lowered(const any_expression& x) {
  statement work;
  x.lower_into(work);
  return work;
}

PERCH_DECL any_expression::any_expression(const tensor& elements)
    : any_expression(leaf_expression(elements, elements.type)) {}

// NOLINTNEXTLINE(misc-unconventional-assign-operator)
PERCH_DECL const any_array& any_array::operator=(const any_expression& value) const {
  statement work = lowered(value);
  assign_elements(elements_, work);
  return *this;
}

PERCH_DECL any_expression constant_of(element_type type, number value) {
  literal leaf{&operations::constant, type, 0, {0, 1, 1}};
  store_number(value, type, reinterpret_cast<std::byte*>(leaf.value.bytes.data()));
  return leaf_expression(leaf, {type});
}

PERCH_DECL any_expression apply_to_each(const overloads& function,
                                        std::initializer_list<any_expression> arguments) {
  tensor_type result{arguments.begin()->type()};
  for (const any_expression& each : arguments) {
    result.element = is_complex(each.type()) ? each.type() : result.element;
    result.rank = std::max(result.rank, each.rank());
  }
  std::vector<any_expression> operands;
  for (const any_expression& each : arguments) {
    operands.push_back(each.rank() == 0 ? element_cast(each, result.element) : each);
  }
  return call(function.of(result.element), result, std::move(operands));
}

PERCH_DECL any_expression element_cast(const any_expression& x, element_type type) {
  if (x.type() == type) {
    return x;
  }
  const bool gains_a_part = is_complex(type) && !is_complex(x.type());
  return call(gains_a_part ? functions::to_complex : functions::convert, {type, x.rank()}, {x});
}

PERCH_DECL any_expression element_abs(const any_expression& x) {
  return call(functions::absolute.of(x.type()), {real_type(x.type()), x.rank()}, {x});
}

PERCH_DECL any_expression conj(const any_expression& x) {
  return is_complex(x.type()) ? apply_to_each(functions::conjugate, {x}) : x;
}

PERCH_DECL any_expression element_prod(const any_expression& x, const any_expression& y) {
  return apply_to_each(functions::multiply, {x, y});
}

PERCH_DECL any_expression operator+(const any_expression& x, const any_expression& y) {
  return apply_to_each(functions::add, {x, y});
}

PERCH_DECL any_expression operator-(const any_expression& x, const any_expression& y) {
  return apply_to_each(functions::subtract, {x, y});
}

PERCH_DECL any_expression operator*(const any_expression& x, const any_expression& y) {
  return element_prod(x, y);
}

PERCH_DECL any_expression operator*(double factor, const any_expression& x) {
  return apply_to_each(functions::real_times, {constant_of(x.type(), factor), x});
}

PERCH_DECL any_expression operator/(const any_expression& x, const any_expression& y) {
  return apply_to_each(functions::divide, {x, y});
}

PERCH_DECL any_expression operator/(const any_expression& x, double divisor) {
  return x / constant_of(x.type(), divisor);
}

PERCH_DECL any_expression finite_part(const any_expression& x) {
  static constexpr overloads or_zero{
      cheap("fabs(a) < INFINITY ? a : (T)(0)"),
      cheap("fabs(a.x) < INFINITY && fabs(a.y) < INFINITY ? a : (T)(0)")};
  return apply_to_each(or_zero, {x});
}

PERCH_DECL any_expression prod(const any_expression& x, const any_expression& y) {
  return call(operations::product<>, {x.type(), 1}, {x, y});
}

PERCH_DECL any_expression inner_prod(const any_expression& x, const any_expression& y) {
  return call(operations::reduce<reducers::sum, true>, {x.type()}, {element_prod(conj(x), y)});
}

PERCH_DECL any_expression norm_2(const any_expression& x) {
  return call(operations::reduce<reducers::euclidean, true>, {real_type(x.type())},
              {is_complex(x.type()) ? element_abs(x) : x});
}

PERCH_DECL any_expression min(const any_expression& x) {
  return call(operations::reduce<reducers::min, true>, {x.type()}, {x});
}

PERCH_DECL any_expression index_min(const any_expression& x) {
  return call(operations::reduce<reducers::index_of_min, true>, {element_type::u64}, {x});
}

PERCH_DECL any_expression noise(element_type type, std::size_t size, std::uint64_t seed) {
  const literal positions{&operations::positions, element_type::u64, 1,
                          dense_window(size, 1, false)};
  literal key{&operations::constant, element_type::u64, 0, {0, 1, 1}};
  std::memcpy(key.value.bytes.data(), &seed, sizeof seed);
  const any_expression fractions =
      call(needs_double(type) ? uniform<double> : uniform<float>, {real_type(type), 1},
           {leaf_expression(positions, {positions.type, 1}), leaf_expression(key, {key.type})});
  return element_cast(fractions - constant_of(real_type(type), 0.5), type);
}

PERCH_DECL any_array new_vector(element_type type, std::size_t size, device_context& device) {
  return any_array(allocate_tensor(device, {type, 1}, size, 1));
}

PERCH_DECL any_scalar new_scalar(element_type type, device_context& device) {
  return any_scalar(allocate_tensor(device, {type}, 1, 1));
}

PERCH_DECL any_array evaluated(const any_expression& x, device_context* device) {
  statement work = lowered(x);
  return any_array(evaluate_new(work, device, false));
}

PERCH_DECL bool can_be_recorded(const any_expression& x) {
  return !lowered(x).any([](const node& each) {
    if (const procedure* const steps = each.op->as_procedure()) {
      return !steps->can_be_recorded();
    }
    return each.op->placement() != nullptr || each.op->is.checks_indices != nullptr;
  });
}

PERCH_DECL std::vector<number> read_all(const any_array& x) {
  const tensor& from = x.elements();
  std::vector<std::byte> bytes(from.bytes());
  copy_to_host(from, bytes.data());
  std::vector<number> values(from.at.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] = load_number(&bytes[k * from.element_bytes()], x.type());
  }
  return values;
}

PERCH_DECL void write_all(const std::vector<number>& values, const any_array& x) {
  const tensor& to = x.elements();
  std::vector<std::byte> bytes(to.bytes());
  for (std::size_t k = 0; k < values.size(); ++k) {
    store_number(values[k], x.type(), &bytes[k * to.element_bytes()]);
  }
  copy_from_host(bytes.data(), to);
}

}  // namespace perch::detail::iterative
