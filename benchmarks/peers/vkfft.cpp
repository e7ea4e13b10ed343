#include "peers/fourier.hpp"
#include "peers/raw.hpp"
// After the headers that choose the version of OpenCL, which is VkFFT's third back end.
#define VKFFT_BACKEND 3  // NOLINT(modernize-macro-to-enum)
#include <vkFFT.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>

namespace bench {
namespace {

/// VkFFT keeps pointers to the handles and sizes that it is given.
class vkfft_plan {
 public:
  vkfft_plan(const hardware& place, const fourier_problem& posed)
      : place_(place),
        queue_(place.context, place.device),
        signal_(make_buffer(place, posed.signal.size(), posed.signal.data())),
        result_(make_buffer(place, posed.signal.size())),
        bytes_(posed.signal.size()) {
    const bool is_plane = posed.kind == fourier_task::plane;
    VkFFTConfiguration wanted{};
    wanted.FFTdim = is_plane ? 2 : 1;
    wanted.size[0] = posed.cols;
    wanted.size[1] = is_plane ? posed.rows : 1;
    wanted.numberBatches = is_plane ? 1 : posed.rows;
    wanted.doublePrecision = posed.in_double ? 1 : 0;
    wanted.makeForwardPlanOnly = 1;
    wanted.isInputFormatted = 1;
    wanted.device = &place_.device();
    wanted.context = &place_.context();
    wanted.inputBuffer = &signal_();
    wanted.buffer = &result_();
    wanted.inputBufferSize = wanted.bufferSize = &bytes_;
    status_ = initializeVkFFT(&application_, wanted);
  }
  vkfft_plan(const vkfft_plan&) = delete;
  vkfft_plan& operator=(const vkfft_plan&) = delete;
  ~vkfft_plan() {
    if (status_ == VKFFT_SUCCESS) {
      deleteVkFFT(&application_);
    }
  }

  [[nodiscard]] VkFFTResult status() const { return status_; }

  void run() {
    VkFFTLaunchParams launch{};
    launch.commandQueue = &queue_();
    if (const VkFFTResult status = VkFFTAppend(&application_, -1, &launch)) {
      throw std::runtime_error("VkFFT failed with status " + std::to_string(status));
    }
  }

  void finish() const { queue_.finish(); }

  void read(std::size_t offset, std::size_t bytes, void* to) const {
    require(queue_.enqueueReadBuffer(result_, CL_TRUE, offset, bytes, to),
            "reading VkFFT's result");
  }

 private:
  hardware place_;
  cl::CommandQueue queue_;
  cl::Buffer signal_;
  cl::Buffer result_;
  std::uint64_t bytes_;
  VkFFTApplication application_{};
  VkFFTResult status_ = VKFFT_SUCCESS;
};

}  // namespace

/// Its kernels are made for GPUs.
std::optional<transformer> vkfft_transformer(const hardware& place, const fourier_problem& posed) {
  if ((place.device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) == 0 ||
      posed.kind == fourier_task::filter) {
    return std::nullopt;
  }
  const auto plan = std::make_shared<vkfft_plan>(place, posed);
  if (plan->status() != VKFFT_SUCCESS) {
    std::printf("\nVkFFT is left out: it made no plan, with status %d\n", plan->status());
    return std::nullopt;
  }
  const std::size_t bytes = posed.element_bytes();
  return transformer{{"VkFFT", [plan] { plan->run(); }, [plan] { plan->finish(); }},
                     [=](std::size_t index, void* to) { plan->read(index * bytes, bytes, to); }};
}

}  // namespace bench
