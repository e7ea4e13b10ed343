#pragma once

#include "simulated_driver.hpp"
#include "support.hpp"

namespace test {

/// One of PoCL's three devices, which come last.
inline const cl::Device& pocl_hardware(size_t number) {
  const std::vector<device>& all = perch::devices();
  return context_of(all.at(all.size() - 3 + number)).link.device();
}

/// A new device, which Perch knows only by what the simulated driver tells it.
class simulated_gpu : public driver::disguise {
 public:
  /// \param change May edit what Perch has concluded.
  template <class Change>
  simulated_gpu(const driver::profile& like, Change change)
      : disguise(pocl_hardware(0)(), like), place(open(change)) {}

  explicit simulated_gpu(const driver::profile& like) : simulated_gpu(like, [](auto&) {}) {}

  simulated_gpu(const simulated_gpu&) = delete;
  simulated_gpu& operator=(const simulated_gpu&) = delete;

  ~simulated_gpu() {
    perch::detail::failure_of([&] { place.finish(); });
    perch::detail::failure_of([&] { place.trim_memory(); });
  }

  [[nodiscard]] const perch::detail::capabilities& can() const {
    return context_of(place).link.can;
  }

  device place;

 private:
  template <class Change>
  static device open(Change change) {
    auto can = perch::detail::describe(pocl_hardware(0));
    change(can);
    return device(perch::detail::open_device({pocl_hardware(0), {}, {}}, can));
  }
};

}  // namespace test
