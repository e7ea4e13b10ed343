/// \file
/// Copies between a tensor and packed elements on the host, in the tensor's own layout.
#pragma once

#include <perch/backend/completion.hpp>
#include <perch/backend/storage.hpp>
#include <perch/backend/transfer.hpp>
#include <perch/evaluation/launch.hpp>
#include <perch/evaluation/migrate.hpp>
#include <perch/evaluation/tensor.hpp>

#include <concepts>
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

/// Elements that stay held for as long as a transfer needs them.
class held_tensor {
 public:
  [[gnu::cold]] held_tensor(tensor moving, storage::intent purpose)
      : elements_(std::move(moving)), hold_(*elements_.data, purpose) {}

  [[nodiscard]] device_context& device() const { return *hold_.home().device; }

  void count_download() const { device().link.counted.bytes_downloaded += elements_.bytes(); }

  void begin_upload() const {
    hold_.invalidate_copies();
    device().link.counted.bytes_uploaded += elements_.bytes();
  }

  void download_to(void* host) const {
    download(hold_.home(), part(), static_cast<std::byte*>(host));
  }
  void upload_from(const void* host) const {
    upload(static_cast<const std::byte*>(host), hold_.home(), part());
  }
  void replicate_on(device_context& other) const {
    elements_.data->replicate(hold_, other, part());
  }

 private:
  [[nodiscard]] region part() const { return cover(elements_.at, elements_.element_bytes()); }

  tensor elements_;
  storage::hold hold_;
};

[[gnu::cold]] inline tensor without_gaps(const tensor& from) {
  refuse_if_forked();
  if (from.at.is_contiguous()) {
    return from;
  }
  tensor packed = packed_like(from);
  copy_elements(from, packed);
  return packed;
}

[[gnu::cold]] inline void copy_to_host(const tensor& from, void* to) {
  if (!from.at.empty()) {
    const held_tensor held(without_gaps(from), storage::intent::transfer_out);
    held.count_download();
    held.download_to(to);
  }
}

[[gnu::cold]] inline void copy_from_host(const void* from, const tensor& to) {
  refuse_if_forked();
  if (to.at.empty()) {
    return;
  }
  if (to.at.is_contiguous()) {
    const held_tensor held(to, storage::intent::transfer_in);
    held.begin_upload();
    held.upload_from(from);
  } else {
    const tensor packed = packed_like(to);
    copy_from_host(from, packed);
    copy_elements(packed, to);
  }
}

inline bool is_resident(const tensor& elements, device_context& device) {
  refuse_if_forked();
  return elements.data &&
         elements.data->resident_on(device, cover(elements.at, elements.element_bytes()));
}

// The asynchronous forms are templates so that only programs that call them compile threads.

template <class T>
completion start_copy_to_host(const tensor& from, T* to) {
  if (from.at.empty()) {
    return {};
  }
  auto held = std::make_shared<held_tensor>(without_gaps(from), storage::intent::transfer_out);
  held->count_download();
  const device_context& device = held->device();
  return in_background(device, [held = std::move(held), to] { held->download_to(to); });
}

/// A view with gaps is filled by a kernel, which must wait for the upload, so that is done at once.
template <class T>
completion start_copy_from_host(const T* from, const tensor& to) {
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

template <std::same_as<tensor> Tensor>
completion start_prefetch(const Tensor& elements, device_context& device) {
  if (!elements.data || is_resident(elements, device)) {
    return {};
  }
  auto held = std::make_shared<held_tensor>(elements, storage::intent::transfer_out);
  return in_background(device, [held = std::move(held), &device] { held->replicate_on(device); });
}

}  // namespace perch::detail
