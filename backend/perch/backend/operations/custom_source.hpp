/// \file
/// The OpenCL C that the user wrote: a kernel or an element function.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/fingerprint.hpp>
#include <perch/backend/opencl.hpp>
#include <perch/backend/operations/map/function.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace perch::detail {

/// A name goes into source text, so it must be one that cannot change that text's meaning.
PERCH_DECL void require_identifier(std::string_view name);

struct custom_source {
  std::string name;
  std::string text;
  std::uint64_t id = fingerprint(text, fingerprint(name));
};

/// What the caller passes for one parameter.
struct passed_kind {
  cl_kernel_arg_address_qualifier space;
  std::string_view type;  ///< In OpenCL C, or empty if any will do.
};

/// A function together with the text to which it refers.
struct user_function {
  /// A source enters a program once, however many of its functions are used. The first of them is
  /// renamed, so that different sources can give their functions one name.
  PERCH_DECL user_function(std::string_view name, std::string_view source, std::size_t arity);

  std::string code;
  std::string library;
  function described;
};

}  // namespace perch::detail
