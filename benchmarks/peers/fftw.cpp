#include <fftw3.h>

#include <array>
#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <type_traits>

#include "peers/fourier.hpp"

namespace bench {
namespace {

/// FFTW's functions for one precision.
struct fftw_in_float {
  using complex = fftwf_complex;
  static constexpr auto init_threads = fftwf_init_threads;
  static constexpr auto use_threads = fftwf_plan_with_nthreads;
  static constexpr auto limit_planning = fftwf_set_timelimit;
  static constexpr auto plan = fftwf_plan_many_dft;
  static constexpr auto execute = fftwf_execute;
  static constexpr auto destroy = fftwf_destroy_plan;
};

struct fftw_in_double {
  using complex = fftw_complex;
  static constexpr auto init_threads = fftw_init_threads;
  static constexpr auto use_threads = fftw_plan_with_nthreads;
  static constexpr auto limit_planning = fftw_set_timelimit;
  static constexpr auto plan = fftw_plan_many_dft;
  static constexpr auto execute = fftw_execute;
  static constexpr auto destroy = fftw_destroy_plan;
};

std::shared_ptr<std::byte> aligned_bytes(std::size_t count) {
  void* const memory = fftw_malloc(count);
  if (memory == nullptr) {
    throw std::bad_alloc();
  }
  return {static_cast<std::byte*>(memory), fftw_free};
}

template <class Library>
transformer transform_with(const fourier_problem& posed, int threads) {
  constexpr double planning_seconds = 1;
  const auto signal = aligned_bytes(posed.signal.size());
  const auto result = aligned_bytes(posed.signal.size());
  const auto points = [](void* memory) { return static_cast<typename Library::complex*>(memory); };
  const std::array shape{static_cast<int>(posed.rows), static_cast<int>(posed.cols)};
  const bool is_plane = posed.kind == fourier_task::plane;
  Library::init_threads();
  Library::use_threads(threads);
  Library::limit_planning(planning_seconds);
  auto* const made = Library::plan(
      is_plane ? 2 : 1, &shape[is_plane ? 0 : 1], is_plane ? 1 : shape[0], points(signal.get()),
      nullptr, 1, shape[1], points(result.get()), nullptr, 1, shape[1], FFTW_FORWARD, FFTW_MEASURE);
  const std::shared_ptr<std::remove_pointer_t<decltype(made)>> plan(made, Library::destroy);
  std::memcpy(signal.get(), posed.signal.data(), posed.signal.size());
  return {{"FFTW", [plan, signal, result] { Library::execute(plan.get()); }},
          [=](std::size_t index, void* to) {
            std::memcpy(to, result.get() + index * posed.element_bytes(), posed.element_bytes());
          }};
}

}  // namespace

std::optional<transformer> fftw_transformer(const hardware& place, const fourier_problem& posed) {
  if ((place.device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) == 0 ||
      posed.kind == fourier_task::filter) {
    return std::nullopt;
  }
  const auto threads = static_cast<int>(place.device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
  return posed.in_double ? transform_with<fftw_in_double>(posed, threads)
                         : transform_with<fftw_in_float>(posed, threads);
}

}  // namespace bench
