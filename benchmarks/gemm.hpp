/// \file
/// The products that `gemm` and `tune` pose.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "compete.hpp"
#include "peers/peers.hpp"

namespace bench {

struct product_shape {
  std::size_t rows, cols, depth;
  product_form form = {};

  [[nodiscard]] std::size_t parts() const { return form.numbers == arithmetic::complex ? 2 : 1; }
  [[nodiscard]] double gigaflops() const {
    return 2e-9 * static_cast<double>(parts() * parts() * form.batches * rows * cols * depth);
  }
};

/// A product of random factors, which it owns.
template <class T>
struct product_data {
  product_data(perch::device device, const product_shape& shape) {
    const std::size_t each = shape.parts() * shape.form.batches;
    const std::size_t offset = shape.parts() * shape.form.offset;
    arrays =
        random_arrays<T>(device, 2, offset + each * shape.depth * std::max(shape.rows, shape.cols));
    arrays[0].resize(offset + each * shape.rows * shape.depth);
    arrays[1].resize(offset + each * shape.depth * shape.cols);
    posed = {task::gemm,
             shape.rows,
             shape.cols,
             shape.depth,
             each * shape.rows * shape.cols,
             {std::span(arrays[0]).subspan(offset), std::span(arrays[1]).subspan(offset)},
             shape.form};
  }
  product_data(const product_data&) = delete;
  product_data& operator=(const product_data&) = delete;

  std::vector<std::vector<T>> arrays;
  problem<T> posed{};
};

/// Perch's side of a product in plain arithmetic.
solver plain_product(perch::device device, const any_problem& posed);

}  // namespace bench
