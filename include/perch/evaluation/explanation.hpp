/// \file
/// The description of work that `explain` gives, and how it is found.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/device/device.hpp>
#include <perch/evaluation/statement.hpp>

#include <cstddef>
#include <iosfwd>
#include <ostream>
#include <string>
#include <vector>

namespace perch {

/// The work of one assignment or of several, given where their operands are now.
struct explanation {
  struct migration {
    perch::device from;
    perch::device to;
    std::size_t bytes;  ///< Zero for an alias.
  };

  struct kernel {
    perch::device device;
    std::string name;
    std::string source;  ///< The whole program, in OpenCL C.

    /// Of several statements: those that it has a part of, counted from 0, and why it is not part
    /// of the kernel before. A reduction to one number is a statement of its own.
    std::vector<std::size_t> statements = {};
    std::string apart_because = {};
  };

  perch::device device;  ///< That of the first left side.
  std::vector<migration> migrations = {};
  std::vector<std::size_t> temporaries = {};  ///< The bytes of each.
  std::vector<kernel> kernels = {};           ///< In the order of their launches.
};

namespace detail {

PERCH_DECL explanation explain_statement(statement work, tensor target, bool has_shape, bool build);

}  // namespace detail

/// Prints a line for each step, without the kernels' source.
PERCH_DECL std::ostream& operator<<(std::ostream& out, const explanation& steps);

}  // namespace perch
