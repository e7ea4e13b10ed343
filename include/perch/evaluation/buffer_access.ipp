/// \file
/// The bodies of `buffer_access.hpp`.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/backend/operations/foreign.hpp>
#include <perch/backend/transfer/transfer.hpp>
#include <perch/evaluation/borrowing.hpp>
#include <perch/evaluation/buffer_access.hpp>
#include <perch/evaluation/unfused.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace perch::detail {

/// The application's buffer behind a container. It is the storage's home until that migrates, and
/// from then on is brought up to date when it is lent, and when the wrapper goes.
class borrowed_buffer {
 public:
  explicit borrowed_buffer(std::shared_ptr<storage> wrapper)
      : wrapper_(std::move(wrapper)), buffer_(wrapper_->home()) {}

  borrowed_buffer(const borrowed_buffer&) = delete;
  borrowed_buffer& operator=(const borrowed_buffer&) = delete;

  /// A failure here goes unreported: read the container first to hear of it.
  ~borrowed_buffer() {
    if (this_process().forked) {
      return;
    }
    const unfused plain(std::nothrow);
    failure_of([&] { end_borrowing(*wrapper_, *this); });
    failure_of([&] { buffer_.device->queue.wait_for_uses(buffer_.memory()); });
  }

  /// Called under a hold.
  const device_block& refresh(const device_block& home) {
    const std::lock_guard lock(mutex_);
    const std::uint64_t version = wrapper_->version();
    if (home.held != buffer_.held && version != current_version_ && wrapper_->bytes() != 0) {
      copy_between_devices(home, wrapper_->whole(), buffer_);
    }
    current_version_ = version;
    return buffer_;
  }

 private:
  std::shared_ptr<storage> wrapper_;
  device_block buffer_;
  std::mutex mutex_;
  std::uint64_t current_version_ = 0;
};

void wrap_buffer(ownership& owner, tensor& own, cl_mem buffer, std::size_t rows, std::size_t cols,
                 device_context& device) {
  refuse_if_forked();
  require_support(device, own.type.element);
  device_block home = adopt_buffer(device, buffer, checked_bytes(own.type, rows, cols));
  owner.take(own, {std::make_shared<storage>(std::move(home)),
                   dense_window(rows, cols, own.type.column_major), own.type});
  owner.borrowed_buffer = std::make_shared<borrowed_buffer>(own.data);
}

/// The owner's queue orders the borrower's commands among Perch's kernels, so neither end of the
/// loan waits for them.
class storage_loan final : public loan {
 public:
  storage_loan(std::shared_ptr<storage> lent, ownership owner, bool writing)
      : storage_(std::move(lent)), owner_(std::move(owner)), writing_(writing) {
    const storage::hold held(*storage_,
                             writing ? storage::intent::launch : storage::intent::transfer_out);
    home_ = held.home();
    if (home_.memory().failure != CL_SUCCESS) {
      home_.device->queue.wait_for_writes(home_.memory());
    }
    shown_ = owner_.borrowed_buffer ? owner_.borrowed_buffer->refresh(home_) : home_;
    fence_.emplace(prepare_fence(shown_, writing ? access::update : access::read));
    if (writing) {
      held.invalidate_copies();
    }
    storage_->expose(writing ? storage::exposure::writing : storage::exposure::reading);
  }

  storage_loan(const storage_loan&) = delete;
  storage_loan& operator=(const storage_loan&) = delete;

  ~storage_loan() override {
    if (!this_process().forked) {
      failure_of([&] { close(); });
    }
  }

  [[nodiscard]] const cl::Buffer& buffer() const override { return shown_.memory().buffer; }
  [[nodiscard]] device_context& device() const override { return *shown_.device; }

  void close() override {
    if (!std::exchange(open_, false)) {
      return;
    }
    const unfused plain(std::nothrow);
    const std::exception_ptr failure = failure_of([&] {
      fence_->submit();
      if (writing_ && shown_.held != home_.held && storage_->bytes() != 0) {
        copy_between_devices(shown_, storage_->whole(), home_);
      }
    });
    if (failure && writing_) {
      home_.memory().failure = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    storage_->end_exposure();
    if (failure) {
      std::rethrow_exception(failure);
    }
  }

 private:
  std::shared_ptr<storage> storage_;
  ownership owner_;  ///< Keeps a wrapper's memory borrowed.
  bool writing_;
  bool open_ = true;
  device_block home_;
  device_block shown_;  ///< The home, or the wrapped buffer from which that has migrated.
  std::optional<command_list> fence_;
};

std::unique_ptr<loan> open_loan(const tensor& whole, const ownership& owned, bool writing) {
  refuse_if_forked();
  if (!whole.data) {
    fail<error>({"cannot lend a container that has no elements or device yet"});
  }
  return std::make_unique<storage_loan>(whole.data, owned, writing);
}

}  // namespace perch::detail
