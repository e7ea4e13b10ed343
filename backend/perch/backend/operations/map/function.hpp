/// \file
/// Element functions, each of which is its own descriptor, and the few that the engine itself
/// needs.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/fingerprint.hpp>
#include <perch/backend/operations/element_type.hpp>
#include <perch/backend/operations/formula.hpp>
#include <perch/backend/operations/operation.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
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

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  [[nodiscard]] PERCH_DECL term_index emit(const emission& wanted) const override;

  [[nodiscard]] std::optional<std::uint64_t> identity() const override { return source.id; }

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
