/// \file
/// Element functions, each of which is its own descriptor, and the few that the engine itself
/// needs.
#pragma once

#include <perch/backend/operations/element_type.hpp>
#include <perch/backend/operations/formula.hpp>
#include <perch/backend/operations/operation.hpp>
#include <perch/backend/program/program_cache.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace perch::detail {

class function final : public operation {
 public:
  constexpr function() : function(function_code{}) {}
  constexpr explicit function(const function_code& described, linearity linear = linearity::none)
      : operation({.name = "an element function",
                   .elementwise = true,
                   .costly = described.costly,
                   .linear = linear,
                   .divisible = true}),
        source(described) {}

  function_code source;

  /// The same function, for leading arguments whose types may differ from its result's.
  [[nodiscard]] constexpr function converting(std::size_t arguments = most_arguments) const {
    function made = *this;
    made.converted_arguments_ = arguments;
    return made;
  }

  [[nodiscard]] window validate(const linked_node& value) const override {
    const node& self = value.self;
    std::uint8_t rank = 0;
    for (std::size_t n = 0; n < self.arity; ++n) {
      const node& argument = value.operand(n);
      require(n < converted_arguments_ || argument.type == self.type,
              "operands of one element type");
      require(argument.rank == 0 || argument.rank == self.rank, "operands of one rank, or scalars");
      rank = std::max(rank, argument.rank);
    }
    require(self.arity > 0 && rank == self.rank, "an operand of its own rank");
    require(!source.code.empty(), "an element type for which it is defined");
    return rank == 0 ? window{0, 1, 1} : common_shape(value);
  }

  [[nodiscard]] term_index emit(const emission& wanted) const override {
    term call{term_kind::apply, {0, {}, wanted.value.type}, {}, &source};
    for (const node_index child : wanted.value.children()) {
      const term_index argument = wanted.planner.emit(wanted.to, child, wanted.walk, wanted.host);
      call.arguments[call.arity++] = argument;
    }
    return wanted.to.add(call);
  }

 private:
  std::size_t converted_arguments_ = 0;
};

constexpr function cheap(std::string_view code, linearity linear = linearity::none) {
  return function({.code = code, .id = fingerprint(code)}, linear);
}

constexpr function costly(std::string_view code, std::string_view library = {}) {
  return function({.code = code, .id = fingerprint(code), .library = library, .costly = true});
}

/// One operation for each kind of number. It is undefined where the code is empty.
struct overloads {
  function real;
  function complex = {};
  function integer = {};

  [[nodiscard]] constexpr const function& of(element_type type) const {
    const number_kind kind = facts(type).kind;
    if (kind == number_kind::real) {
      return real;
    }
    return kind == number_kind::complex ? complex : integer;
  }
};

namespace functions {

inline constexpr overloads multiply{cheap("a * b", linearity::in_each),
                                    cheap("OP(product)(a, b)", linearity::in_each),
                                    cheap("WRAPPING(a, *, b)", linearity::in_each)};

/// Between a narrow type and the one in which it is computed, without rounding.
inline constexpr function same = cheap("a").converting();
inline constexpr function convert = cheap("OP(as_stored)(CONVERT(T)(a))").converting();

}  // namespace functions
}  // namespace perch::detail
