/// \file
/// Builds a kernel that the user wrote, and checks what is passed to it.
#pragma once

#include <perch/backend/device/launch.hpp>
#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/custom_source.hpp>
#include <perch/backend/program/program_cache.hpp>
#include <perch/backend/text.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace perch::detail {

inline kernel_family family_of(const custom_source& source) {
  return {.name = source.name,
          .kernels = {source.name},
          .files = {source.text.c_str()},
          .has_prelude = false,
          .options = "-cl-kernel-arg-info",
          .id = source.id};
}

inline std::shared_ptr<program> build_custom(const command_list& out, const kernel_family& family) {
  try {
    return out.program_for({family});
  } catch (const device_error& failure) {
    if (failure.code() == CL_INVALID_KERNEL_NAME) {
      throw build_error(join({"the source has no kernel named ", family.name}), failure.what());
    }
    throw;
  }
}

/// Drivers take whatever bytes they are given for a parameter, and may crash on the wrong ones.
/// A type is compared only if the kernel spells it as a built-in scalar.
inline void check_parameters(const kernel& code, const std::vector<passed_kind>& passed) {
  constexpr std::array<std::string_view, 10> scalars{"float",  "double", "char", "uchar", "short",
                                                     "ushort", "int",    "uint", "long",  "ulong"};
  if (const cl_uint count = code.handle.getInfo<CL_KERNEL_NUM_ARGS>(); count != passed.size()) {
    fail(CL_INVALID_KERNEL_ARGS,
         {"kernel ", code.name, " takes ", count, " arguments, but got ", passed.size()});
  }
  for (cl_uint index = 0; index < passed.size(); ++index) {
    cl_kernel_arg_address_qualifier space =
        code.handle.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
    space = space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? CL_KERNEL_ARG_ADDRESS_GLOBAL : space;
    const std::string declared = code.handle.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
    const std::string type = declared.substr(0, declared.find('*'));
    const passed_kind& given = passed[index];
    const bool comparable =
        !given.type.empty() && std::find(scalars.begin(), scalars.end(), type) != scalars.end();
    if (space != given.space || (comparable && type != given.type)) {
      fail(CL_INVALID_ARG_VALUE,
           {"argument ", index, " of kernel ", code.name, " is declared ", declared, ", but got ",
            given.space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? "local memory"
            : given.space == CL_KERNEL_ARG_ADDRESS_GLOBAL ? "a container "
                                                          : "a value ",
            given.type.empty() ? "" : "of ", given.type});
    }
  }
}

}  // namespace perch::detail
