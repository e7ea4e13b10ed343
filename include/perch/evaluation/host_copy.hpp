/// \file
/// Copies between a tensor and packed elements on the host, in the tensor's own layout.
#pragma once

#include <perch/backend/completion.hpp>
#include <perch/backend/storage.hpp>
#include <perch/backend/transfer.hpp>
#include <perch/evaluation/launch.hpp>
#include <perch/evaluation/migrate.hpp>
#include <perch/evaluation/tensor.hpp>

#include <cstddef>
#include <memory>
#include <utility>

namespace perch::detail {

/// Copies elements between tensors of one shape, on the target's device.
[[gnu::cold]] inline void copy_elements(const tensor& from, const tensor& to) {
  statement work;
  work.assignments.push_back({&to, work.add(from)});
  launch_assignment(work);
}

/// Room for a view's elements without its gaps, through which a kernel moves them.
inline tensor packed_like(const tensor& view) {
  return allocate_tensor(view.device(), view.type, view.at.rows, view.at.cols);
}

/// A tensor that stays held for as long as a transfer needs it.
struct held_tensor {
  held_tensor(tensor moving, storage::intent purpose)
      : elements(std::move(moving)), hold(*elements.data, purpose) {}

  tensor elements;
  storage::hold hold;

  [[nodiscard]] region part() const { return cover(elements.at, elements.element_bytes()); }
};

[[gnu::cold]] inline std::shared_ptr<const held_tensor> begin_download(const tensor& from) {
  refuse_if_forked();
  tensor source = from;
  if (!from.at.is_contiguous()) {
    source = packed_like(from);
    copy_elements(from, source);
  }
  auto held = std::make_shared<const held_tensor>(std::move(source), storage::intent::transfer_out);
  held->hold.home().device->link.counted.bytes_downloaded += from.bytes();
  return held;
}

[[gnu::cold]] inline std::shared_ptr<const held_tensor> begin_upload(const tensor& contiguous) {
  refuse_if_forked();
  auto held = std::make_shared<const held_tensor>(contiguous, storage::intent::transfer_in);
  held->hold.invalidate_copies();
  held->hold.home().device->link.counted.bytes_uploaded += contiguous.bytes();
  return held;
}

[[gnu::cold]] inline void copy_to_host(const tensor& from, void* to) {
  if (!from.at.empty()) {
    const auto held = begin_download(from);
    download(held->hold.home(), held->part(), static_cast<std::byte*>(to));
  }
}

[[gnu::cold]] inline void copy_from_host(const void* from, const tensor& to) {
  if (to.at.empty()) {
    return;
  }
  if (to.at.is_contiguous()) {
    const auto held = begin_upload(to);
    upload(static_cast<const std::byte*>(from), held->hold.home(), held->part());
  } else {
    const tensor packed = packed_like(to);
    copy_from_host(from, packed);
    copy_elements(packed, to);
  }
}

inline completion start_copy_to_host(const tensor& from, void* to) {
  if (from.at.empty()) {
    return {};
  }
  auto held = begin_download(from);
  const device_context& device = *held->hold.home().device;
  return in_background(device, [held = std::move(held), to] {
    download(held->hold.home(), held->part(), static_cast<std::byte*>(to));
  });
}

/// A view with gaps is filled by a kernel, which must wait for the upload, so that is done at once.
inline completion start_copy_from_host(const void* from, const tensor& to) {
  if (to.at.empty() || !to.at.is_contiguous()) {
    copy_from_host(from, to);
    return {};
  }
  auto held = begin_upload(to);
  const device_context& device = *held->hold.home().device;
  return in_background(device, [held = std::move(held), from] {
    upload(static_cast<const std::byte*>(from), held->hold.home(), held->part());
  });
}

inline bool is_resident(const tensor& elements, device_context& device) {
  refuse_if_forked();
  return elements.data && elements.data->resident_on(device, cover(elements.at, elements.element_bytes()));
}

inline completion start_prefetch(const tensor& elements, device_context& device) {
  if (!elements.data || is_resident(elements, device)) {
    return {};
  }
  auto held = std::make_shared<const held_tensor>(elements, storage::intent::transfer_out);
  return in_background(device, [held = std::move(held), &device] {
    held->elements.data->replicate(held->hold, device, held->part());
  });
}

}  // namespace perch::detail
