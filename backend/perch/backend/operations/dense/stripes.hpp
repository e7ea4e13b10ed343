/// \file
/// Launches LU, Cholesky and QR on all cores of a CPU. `kernels/dense/stripes_cpu.cl` has the
/// method.
#pragma once

#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string_view>

namespace perch::detail::dense {

// clang-format off
inline constexpr const char* stripes_source =
#include <perch/kernels/dense/stripes_cpu.cl>
;

inline constexpr kernel_family cholesky_stripes_family{
    "dense_cholesky_stripes",
    {"cholesky_stripes"},
    {common_source, stripes_source,
#include <perch/kernels/dense/stripes_cholesky_cpu.cl>
    }};

inline constexpr kernel_family lu_stripes_family{
    "dense_lu_stripes",
    {"eliminate_stripes", "exchange_before_stripes"},
    {common_source, stripes_source,
#include <perch/kernels/dense/stripes_lu_cpu.cl>
    }};

inline constexpr kernel_family qr_stripes_family{
    "dense_qr_stripes",
    {"reflect_stripes"},
    {common_source, stripes_source,
#include <perch/kernels/dense/stripes_qr_cpu.cl>
    }};
// clang-format on

/// The most rows that go by stripes. Each stripe reads all those before it, so beyond that,
/// products are quicker. The more cores there are, the more those lose by waiting for panels.
inline std::size_t most_striped_rows(const capabilities& can, element_type type) {
  if (!can.is_cpu || !can.groups_may_wait || is_complex(type)) {
    return 0;
  }
  return std::min<std::size_t>(512 * can.compute_units * can.compute_units, 3072);
}

/// For the smallest, the kernel of `whole.hpp` is nearly as quick, and shares its program.
inline bool suits_striped_qr(const resident& a) {
  return a.at.rows > 2 * leaf && a.at.rows >= a.at.cols && a.at.cols != 0 &&
         a.at.rows <= most_striped_rows(a.device->link.can, a.type);
}

/// The elements, all zeros at first, with which stripes are counted.
inline constexpr std::size_t stripe_counter_elements = 32;

struct stripe_geometry : geometry {
  stripe_geometry(const capabilities& can, element_type type, bool is_column_major)
      : geometry(can, type),
        column_major(is_column_major),
        lanes(can.vector_bytes / facts(type).bytes),
        block_vectors(std::min<std::size_t>(can.vector_bytes == 64 ? 4 : 2, leaf / lanes)) {}

  bool column_major;
  std::size_t lanes;
  std::size_t block_vectors;  ///< Whose sums stay in registers, for each of a few rows.

  template <std::invocable<const recipe&> Use>
  [[nodiscard]] auto with_recipe(const kernel_family& family, element_type type,
                                 const Use& use) const {
    return geometry::with_recipe(family, type, use, setting("COLUMN_MAJOR", column_major),
                                 setting("VECTOR", lanes), setting("BLOCK_VECTORS", block_vectors));
  }
};

/// Launches one of the three families on a matrix, which is row-major only for LU.
class stripe_launcher {
 public:
  stripe_launcher(const kernel_family& family, const resident& a)
      : kernels_(family, *a.device, a.type,
                 {a.device->link.can, a.type, family.id != lu_stripes_family.id}),
        a_(a),
        // More would only wait for the panels.
        cores_(std::min(a.device->link.can.compute_units, divide_up(a.at.cols, 3 * leaf))) {}

  /// \param zeros Has the `stripe_counter_elements`.
  /// \param own What follows the kernel's `STRIPE_PARAMETERS`.
  void factorize(std::string_view kernel, const resident& zeros, parameter_list own) const {
    const resident scratch =
        scratch_on(*a_.device, cores_ * (a_.at.rows + leaf) * leaf * facts(a_.type).bytes);
    kernels_.enqueue(kernel, {cores_},
                     {a_.at.rows,
                      a_.at.cols,
                      {a_, access::update},
                      {scratch, access::overwrite},
                      {zeros, access::update}},
                     own);
  }

  /// \param rows Those of `a`, with the columns before it.
  void exchange_before(const resident& rows, const resident& exchanges) const {
    kernels_.enqueue("exchange_before_stripes", {cores_},
                     {a_.at.rows, rows.at.cols - a_.at.cols, {rows, access::update}, exchanges});
  }

 private:
  family_kernels<stripe_geometry> kernels_;
  resident a_;
  std::size_t cores_;
};

}  // namespace perch::detail::dense
