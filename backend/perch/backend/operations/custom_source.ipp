/// \file
/// The bodies of `custom_source.hpp`.
#pragma once

#include <perch/backend/operations/custom_source.hpp>

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <string>
#include <string_view>

namespace perch::detail {

void require_identifier(std::string_view name) {
  const auto allowed = [](unsigned char letter) {
    return letter < 128 && (std::isalnum(letter) != 0 || letter == '_');
  };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0 ||
      !std::all_of(name.begin(), name.end(), allowed)) {
    fail<error>({"\"", name, "\" is not a name in OpenCL C"});
  }
}

user_function::user_function(std::string_view name, std::string_view source, std::size_t arity) {
  require_identifier(name);
  const std::string guard = "user_" + std::to_string(fingerprint(source));
  const std::string unique = join({guard, "_", name});
  library =
      join({"#ifndef ", guard, "\n#define ", guard, "\n#define ", name, " ", unique, "\n#line 1\n",
            source, "\n\n#undef ", name, "\n#else\n#define ", unique, " ", name, "\n#endif\n"});
  code =
      join({unique, "(", std::string_view("a, b, c, d, e, f, g, h").substr(0, 3 * arity - 2), ")"});
  described = costly(code, library).converting();
  described.source.scalar_only = true;
}

}  // namespace perch::detail
