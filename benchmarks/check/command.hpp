/// \file
/// The subcommand check.
#pragma once

#include <CLI/CLI.hpp>

namespace bench {

void add_check_command(CLI::App& app);

}  // namespace bench
