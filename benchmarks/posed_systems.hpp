/// \file
/// The model problems by name, with what AMG is told of them.
#pragma once

#include <perch/io.hpp>
#include <perch/solvers.hpp>

#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "model_problems.hpp"
#include "paths.hpp"
#include "sparse_data.hpp"

namespace bench {

struct posed_system {
  std::string name;
  perch::csr_arrays<double> rows;
  perch::matrix<double> motions = {};  ///< Of an elastic body.

  [[nodiscard]] perch::amg_tag multigrid() const {
    perch::amg_tag tag;
    if (!motions.empty()) {
      tag.set_block_size(3);
      tag.set_near_nullspace(motions);
    }
    return tag;
  }
};

/// A cube of `side` free nodes along each axis, held at one face.
inline element_grid held_cube(std::size_t side) {
  if (side < 2 || side > 250) {
    throw std::invalid_argument("a cube of elements has from 2 to 250 nodes along its side");
  }
  return {{side + 1, side, side}};
}

/// The sides of the elastic bodies that were asked for, or else one that suits the device.
inline std::vector<std::size_t> body_sides(const setting& bench) {
  return bench.sizes(bench.device.is_gpu() ? 55U : 24U);
}

inline posed_system model_problem(const std::string& kind, std::size_t side, perch::device place) {
  const std::string cube = " " + std::to_string(side) + "^3";
  if (kind == "elasticity") {
    const element_grid body = held_cube(side);
    perch::matrix<double> points(body.nodes(), 3, place);
    perch::copy(body.coordinates(), points);
    return {kind + cube, stiffness_matrix(body), rigid_motions(points)};
  }
  if (kind == "anisotropy") {
    return {kind + cube, diffusion_matrix(held_cube(side), {1, 1e-3, 1e-3})};
  }
  if (kind == "convection") {
    const auto wind = [](const grid_point& /*at*/, std::size_t axis) {
      return axis == 1 ? -1.0 : 2.0;
    };
    return {kind + cube, convection_matrix({side, side, side}, wind)};
  }
  if (kind == "scale-free") {
    return {kind + cube, scale_free_matrix(side * side * side, 3)};
  }
  return {"Poisson" + cube, poisson_matrix(side)};
}

/// For `peers/scipy_solvers.py`.
inline void save_problem(const posed_system& posed, const std::string& folder) {
  std::filesystem::create_directories(path_of(folder));
  perch::io::write_matrix_market_file(posed.rows, folder + "/matrix.mtx");
  std::filesystem::remove(path_of(folder + "/motions.mtx"));
  std::filesystem::remove(path_of(folder + "/mass.mtx"));
  if (!posed.motions.empty()) {
    perch::io::write_matrix_market_file(posed.motions, folder + "/motions.mtx");
  }
}

}  // namespace bench
