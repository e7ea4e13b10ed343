/// \file
/// The bodies of `host_copy.hpp`.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/backend/transfer/in_background.hpp>
#include <perch/backend/transfer/transfer.hpp>
#include <perch/evaluation/host_copy.hpp>
#include <perch/evaluation/interruption.hpp>
#include <perch/evaluation/launch.hpp>
#include <perch/evaluation/migrate.hpp>

#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace perch::detail {

void copy_elements(const tensor& from, const tensor& to) {
  refuse_if_forked();
  statement work;
  work.assignments.push_back({&to, work.add(from)});
  launch_assignment(work);
}

/// Downloads the elements `at` in row order, without their gaps. The host closes those, because a
/// kernel would queue behind work that has nothing to do with them.
inline void download_elements(const device_block& from, const window& at, std::size_t each,
                              std::byte* to) {
  constexpr std::size_t most_spare_bytes = 32 << 20;
  const byte_runs part = cover(at, each);
  if (part.bytes() == at.size() * each) {
    download(from, part, to);
  } else if (part.bytes() > most_spare_bytes) {
    window first = at;
    window rest = at;
    const bool by_rows = at.rows > 1;
    (by_rows ? rest.rows : rest.cols) -= (by_rows ? first.rows : first.cols) /= 2;
    rest.offset += by_rows ? first.rows * at.down : first.cols * at.across;
    download_elements(from, first, each, to);
    download_elements(from, rest, each, to + first.size() * each);
  } else {
    std::string lines(part.bytes(), '\0');
    download(from, part, reinterpret_cast<std::byte*>(lines.data()));
    const window in = relocated(at, part, each);
    for (std::size_t i = 0; i < in.rows; ++i) {
      for (std::size_t j = 0; j < in.cols; ++j, to += each) {
        std::memcpy(to, &lines[(i * in.down + j * in.across) * each], each);
      }
    }
  }
}

/// Elements that stay held for as long as a transfer needs them.
class held_tensor {
 public:
  held_tensor(tensor moving, storage::intent purpose)
      : elements_(std::move(moving)), hold_(*elements_.data, purpose) {}

  [[nodiscard]] device_context& device() const { return *hold_.home().device; }

  void count_download() const { device().link.counted.bytes_downloaded += elements_.bytes(); }

  void begin_upload() const {
    hold_.invalidate_copies();
    device().link.counted.bytes_uploaded += elements_.bytes();
  }

  void download_to(void* host) const {
    const window at = elements_.type.column_major ? elements_.at.transposed() : elements_.at;
    download_elements(hold_.home(), at, elements_.element_bytes(), static_cast<std::byte*>(host));
  }
  void upload_from(const void* host) const {
    upload(static_cast<const std::byte*>(host), hold_.home(), part());
  }
  void replicate_on(device_context& other) const {
    elements_.data->replicate(hold_, other, part());
  }

 private:
  [[nodiscard]] byte_runs part() const { return cover(elements_.at, elements_.element_bytes()); }

  tensor elements_;
  storage::hold hold_;
};

void copy_to_host(const tensor& from, void* to) {
  refuse_if_forked();
  if (check_for_interruption != nullptr) {
    check_for_interruption();
  }
  if (!from.at.empty()) {
    const held_tensor held(from, storage::intent::transfer_out);
    held.count_download();
    held.download_to(to);
  }
}

void copy_from_host(const void* from, const tensor& to) {
  refuse_if_forked();
  if (to.at.empty()) {
    return;
  }
  if (to.at.is_contiguous()) {
    // Waiting before the hold leaves other threads free to use the rest of the container meanwhile.
    const device_block home = to.data->home();
    home.device->queue.wait_for_uses(home.memory());
    const held_tensor held(to, storage::intent::transfer_in);
    held.begin_upload();
    held.upload_from(from);
  } else {
    const tensor packed = allocate_tensor(to.device(), to.type, to.at.rows, to.at.cols);
    copy_from_host(from, packed);
    copy_elements(packed, to);
  }
}

bool is_resident(const tensor& elements, device_context& device) {
  refuse_if_forked();
  return elements.data &&
         elements.data->resident_on(device, cover(elements.at, elements.element_bytes()));
}

completion start_copy_to_host(const tensor& from, void* to) {
  refuse_if_forked();
  if (from.at.empty()) {
    return {};
  }
  auto held = std::make_shared<held_tensor>(from, storage::intent::transfer_out);
  held->count_download();
  const device_context& device = held->device();
  return in_background(device, [held = std::move(held), to] { held->download_to(to); });
}

completion start_copy_from_host(const void* from, const tensor& to) {
  refuse_if_forked();
  if (to.at.empty() || !to.at.is_contiguous()) {
    copy_from_host(from, to);
    return {};
  }
  auto held = std::make_shared<held_tensor>(to, storage::intent::transfer_in);
  held->begin_upload();
  const device_context& device = held->device();
  return in_background(device, [held = std::move(held), from] { held->upload_from(from); });
}

completion start_prefetch(const tensor& elements, device_context& device) {
  if (!elements.data || is_resident(elements, device)) {
    return {};
  }
  auto held = std::make_shared<held_tensor>(elements, storage::intent::transfer_out);
  return in_background(device, [held = std::move(held), &device] { held->replicate_on(device); });
}

completion after_all(std::vector<completion> parts, const device_context& device) {
  return in_background(device, [parts = std::move(parts)] {
    for (const completion& part : parts) {
      part.wait();
    }
  });
}

}  // namespace perch::detail
