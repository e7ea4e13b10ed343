#include <Eigen/SparseCore>
#include <unsupported/Eigen/SparseExtra>

#include <memory>
#include <stdexcept>

#include "peers/market.hpp"

namespace bench {

std::function<double()> eigen_load_market(const std::string& path) {
  const auto loaded = std::make_shared<Eigen::SparseMatrix<double, Eigen::RowMajor>>();
  if (!Eigen::loadMarket(*loaded, path)) {
    throw std::runtime_error("Eigen cannot read " + path);
  }
  return [loaded] { return loaded->sum(); };
}

}  // namespace bench
