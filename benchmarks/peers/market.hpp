/// \file
/// The peer that reads Matrix Market files.
#pragma once

#include <functional>
#include <string>

namespace bench {

/// Reads a file with Eigen's `loadMarket`, and gives a function that sums the matrix's values.
std::function<double()> eigen_load_market(const std::string& path);

using market_loader = std::function<double()> (*)(const std::string& path);

/// `eigen_load_market`, or null if Eigen is not installed.
market_loader eigen_loader();

}  // namespace bench
