/// \file
/// The bodies of `host_access.hpp`.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/backend/transfer/completion.hpp>
#include <perch/backend/transfer/transfer.hpp>
#include <perch/evaluation/borrowing.hpp>
#include <perch/evaluation/host_access.hpp>
#include <perch/evaluation/unfused.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace perch::detail {

inline void download_whole(const device_block& home, std::byte* to) {
  if (home.memory().host.get() == to || home.held->bytes == 0) {
    home.device->queue.wait_for_writes(home.memory());
    host_view(home, {0, home.held->bytes}, CL_MAP_READ).close();
  } else {
    download(home, {0, home.held->bytes}, to);
    home.device->link.counted.bytes_downloaded += home.held->bytes;
  }
}

inline void upload_whole(const std::byte* from, const device_block& home) {
  if (home.held->bytes != 0) {
    upload(from, home, {0, home.held->bytes});
    home.device->link.counted.bytes_uploaded += home.held->bytes;
  }
}

/// The application's array behind a container. On a device that uses the host's memory it is the
/// storage's home. Otherwise it is brought up to date when it is mapped, and when the wrapper goes.
class borrowed_array {
 public:
  borrowed_array(std::shared_ptr<storage> wrapper, std::byte* array)
      : wrapper_(std::move(wrapper)), array_(array), first_home_(wrapper_->home()) {
    if (first_home_.memory().host.get() != array) {
      first_home_ = {};
    }
  }

  borrowed_array(const borrowed_array&) = delete;
  borrowed_array& operator=(const borrowed_array&) = delete;

  /// A failure here goes unreported: map the container first to hear of it.
  ~borrowed_array() {
    if (this_process().forked) {
      return;
    }
    const unfused plain(std::nothrow);
    failure_of([&] { end_borrowing(*wrapper_, *this); });
    failure_of([&] { wait_for_readers(); });
  }

  /// Called under a hold.
  std::byte* refresh(const device_block& home) {
    const std::lock_guard lock(mutex_);
    if (const std::uint64_t version = wrapper_->version(); version != current_version_) {
      if (home.held != first_home_.held) {
        wait_for_readers();
      }
      download_whole(home, array_);
      current_version_ = version;
    }
    return array_;
  }

  /// Kernels may still be reading the array in place, even after the container has migrated.
  void wait_for_readers() const {
    if (first_home_.held) {
      first_home_.device->queue.wait_for_uses(first_home_.memory());
      wait_for_aliases(first_home_.memory());
    }
  }

 private:
  std::shared_ptr<storage> wrapper_;
  std::byte* array_;
  device_block first_home_;
  std::mutex mutex_;
  std::uint64_t current_version_ = 0;
};

void wrap(ownership& owner, tensor& own, void* array, std::size_t size, std::size_t rows,
          std::size_t cols, device_context& device) {
  refuse_if_forked();
  require_support(device, own.type.element);
  const std::size_t bytes = checked_bytes(own.type, rows, cols);
  if (size != rows * cols) {
    fail<shape_error>(
        {"cannot wrap ", size, " elements as ", describe_shape(own.type.rank, rows, cols)});
  }
  auto* const first = static_cast<std::byte*>(array);
  const bool aligned = reinterpret_cast<std::uintptr_t>(array) % own.element_bytes() == 0;
  device_block home{&device, nullptr};
  if (device.link.can.host_memory && bytes != 0 && aligned) {
    home.held = std::make_shared<allocation>();
    home.held->memory = device.memory.wrap({first, +[](std::byte*) {}}, bytes);
    home.held->bytes = bytes;
  } else {
    home.held = device.memory.allocate(bytes);
    upload_whole(first, home);
  }
  owner.take(own, {std::make_shared<storage>(std::move(home)),
                   dense_window(rows, cols, own.type.column_major), own.type});
  owner.borrowed = std::make_shared<borrowed_array>(own.data, first);
}

/// In place where possible, and else in pinned memory.
class storage_mapping final : public mapping {
 public:
  storage_mapping(std::shared_ptr<storage> mapped, std::shared_ptr<borrowed_array> borrowed,
                  bool writing)
      : storage_(std::move(mapped)), borrowed_(std::move(borrowed)), writing_(writing) {
    const storage::hold held(
        *storage_, writing ? storage::intent::transfer_in : storage::intent::transfer_out);
    home_ = held.home();
    bool is_in_place = home_.memory().is_in_host_memory;
    if (borrowed_) {
      data_ = borrowed_->refresh(home_);
      is_in_place = data_ == home_.memory().host.get();
    } else if (is_in_place) {
      home_.device->queue.wait_for_writes(home_.memory());
    } else {
      staging_ = {home_.device->pinned.allocate(storage_->bytes()), unpin{home_.device}};
      data_ = staging_.get();
      download_whole(home_, data_);
    }
    if (writing) {
      held.invalidate_copies();
      home_.device->queue.wait_for_uses(home_.memory());
      if (borrowed_) {
        borrowed_->wait_for_readers();
      }
    }
    if (is_in_place) {
      data_ =
          in_place_.emplace(home_, storage_->whole(), writing ? CL_MAP_WRITE : CL_MAP_READ).at(0);
    }
    storage_->expose(writing ? storage::exposure::writing : storage::exposure::reading);
  }

  storage_mapping(const storage_mapping&) = delete;
  storage_mapping& operator=(const storage_mapping&) = delete;

  ~storage_mapping() override {
    if (!this_process().forked) {
      failure_of([&] { close(); });
    }
  }

  [[nodiscard]] std::byte* data() const override { return data_; }

  void close() override {
    if (!std::exchange(open_, false)) {
      return;
    }
    const unfused plain(std::nothrow);
    const std::exception_ptr failure = failure_of([&] {
      if (in_place_) {
        in_place_->close();
      } else if (writing_) {
        upload_whole(data_, home_);
      }
    });
    if (failure && writing_) {
      home_.memory().failure = CL_MAP_FAILURE;
    }
    storage_->end_exposure();
    if (failure) {
      std::rethrow_exception(failure);
    }
  }

 private:
  struct unpin {
    device_context* device;
    void operator()(const std::byte* pinned) const { device->pinned.deallocate(pinned); }
  };

  std::shared_ptr<storage> storage_;
  std::shared_ptr<borrowed_array> borrowed_;
  bool writing_;
  bool open_ = true;
  device_block home_;
  std::optional<host_view> in_place_;
  std::unique_ptr<std::byte, unpin> staging_{nullptr, unpin{nullptr}};
  std::byte* data_ = nullptr;
};

std::unique_ptr<mapping> open_mapping(const tensor& whole, const ownership& owned, bool writing) {
  refuse_if_forked();
  return whole.data ? std::make_unique<storage_mapping>(whole.data, owned.borrowed, writing)
                    : nullptr;
}

}  // namespace perch::detail
