/// \file
/// The bytes of one container: its home on the owning device, and its replicas on others.
#pragma once

#include <perch/backend/device/device_context.hpp>
#include <perch/backend/memory/byte_runs.hpp>
#include <perch/backend/memory/memory_pool.hpp>
#include <perch/backend/transfer/transfer.hpp>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail {

/// Memory on some device that holds `part` of a storage, packed.
struct local_copy {
  lease held;
  byte_runs part;
};

inline bool can_alias(const device_context& a, const device_context& b) {
  return a.link.can.host_memory && b.link.can.host_memory;
}

class storage;

/// A view of half a storage or more moves it all, which then serves every other view too.
inline byte_runs usual_replica(const byte_runs& wanted, std::size_t all_bytes) {
  return wanted.bytes() >= all_bytes / 2 ? byte_runs{0, all_bytes} : wanted;
}

/// A recording's link to a container, which outlasts a move into that container.
struct container_link {
  std::shared_ptr<storage> current;  ///< Null once the container has been reshaped.
};

/// Kernels on the owner need no hold to read, since its queue orders them. Everything else takes a
/// `hold`: shared for a transfer out, exclusive for a write. Holds are granted in the order of
/// asking, and the mutex itself is never kept across a transfer or a wait.
class storage : public std::enable_shared_from_this<storage> {
 public:
  static constexpr std::size_t most_replicas = 256;

  enum class intent : std::uint8_t { transfer_out, launch, transfer_in };

  /// What the application has been given direct access to. A conflicting use throws.
  enum class exposure : std::uint8_t { none, reading, writing, expired };

  class hold {
   public:
    hold(storage& held, intent purpose)
        : storage_(held), purpose_(purpose), home_(held.enter(purpose)) {}
    hold(const hold&) = delete;
    hold& operator=(const hold&) = delete;
    ~hold() { storage_.leave(purpose_); }

    [[nodiscard]] const device_block& home() const { return home_; }

    /// Called under an exclusive hold, before the first byte changes.
    void invalidate_copies() const {
      storage_.drop_replicas(nullptr);
      ++storage_.version_;
      reclaim_from_aliases(home_.memory());
    }

   private:
    storage& storage_;
    intent purpose_;
    device_block home_;
  };

  explicit storage(device_block home)
      : bytes_(home.held->bytes), owner_(home.device), home_(std::move(home)) {}

  storage(const storage&) = delete;
  storage& operator=(const storage&) = delete;

  ~storage() {
    if (!this_process().forked) {
      drop_replicas(nullptr);
    }
  }

  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  [[nodiscard]] byte_runs whole() const noexcept { return {0, bytes_}; }
  [[nodiscard]] device_context& owner() const noexcept { return *owner_; }

  /// Changes with every write.
  [[nodiscard]] std::uint64_t version() const noexcept { return version_; }

  /// Notes that a gathered statement, which may never run, is to give the first contents.
  void await_first_write() noexcept { is_gathered_ = true; }
  [[nodiscard]] bool awaits_first_write() const noexcept { return is_gathered_ && version_ == 0; }

  /// Makes every read throw until all of it has been overwritten.
  void spoil() {
    const device_block at = home();
    at.device->queue.spoil(at.memory());
  }

  void add_link(const std::shared_ptr<container_link>& link) {
    const std::lock_guard lock(mutex_);
    std::erase_if(links_, [](const auto& known) { return known.expired(); });
    links_.push_back(link);
  }

  /// Tells the recordings that this storage's container has another now. The caller owns this one.
  /// \param successor Null unless it has the same shape.
  void hand_over(const std::shared_ptr<storage>& successor) {
    std::unique_lock lock(mutex_);
    const std::vector<std::weak_ptr<container_link>> links = std::exchange(links_, {});
    lock.unlock();
    for (const std::weak_ptr<container_link>& known : links) {
      if (const std::shared_ptr<container_link> link = known.lock()) {
        link->current = successor;
        if (successor) {
          successor->add_link(link);
        }
      }
    }
  }

  /// Keeps one number that was derived from the contents at `version`, until the next write.
  void remember(std::uint64_t version, std::uint64_t number) {
    const std::lock_guard lock(mutex_);
    memo_ = {version, number};
  }

  [[nodiscard]] std::optional<std::uint64_t> recall() {
    const std::lock_guard lock(mutex_);
    return memo_ && memo_->first == version_ ? std::optional(memo_->second) : std::nullopt;
  }

  /// The same for an object, which lives until it is replaced or the storage goes.
  /// \return The one that is attached for the present contents, which is `fresh` if there was none.
  std::shared_ptr<const void> attach(std::shared_ptr<const void> fresh) {
    const std::lock_guard lock(mutex_);
    if (!attached_ || attached_version_ != version_) {
      attached_.swap(fresh);
      attached_version_ = version_;
    }
    return attached_;
  }

  /// The home, once any upload into it has ended.
  [[nodiscard]] device_block home() {
    before_direct_use();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !uploading_; });
    refuse_if_exposed(false);
    return home_;
  }

  /// Current data for `wanted` on `device`: the home, a replica, or a new replica.
  /// \param exactly As for `replicate`.
  [[nodiscard]] local_copy read_on(device_context& device, const byte_runs& wanted,
                                   bool exactly = false) {
    if (device_block at = home(); at.device == &device) {
      return {std::move(at.held), whole()};
    }
    std::unique_lock lock(mutex_);
    if (local_copy found = find_replica(device, wanted); found.held) {
      return found;
    }
    lock.unlock();
    return replicate(hold(*this, intent::transfer_out), device, wanted, exactly);
  }

  [[nodiscard]] byte_runs part_to_replicate(const byte_runs& wanted, bool alias) const {
    return alias ? whole() : usual_replica(wanted, bytes_);
  }

  /// Makes a replica, unless another thread already has or is about to.
  /// \param exactly Whether a copy is to hold only `wanted`, however much of the storage that is.
  local_copy replicate(const hold& reading, device_context& device, const byte_runs& wanted,
                       bool exactly = false) {
    const device_block& from = reading.home();
    if (from.device == &device) {
      return {from.held, whole()};
    }
    const bool alias = can_alias(*from.device, device) && from.memory().host;
    const byte_runs part = exactly && !alias ? wanted : part_to_replicate(wanted, alias);

    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !is_arriving(device, wanted); });
    if (local_copy found = find_replica(device, wanted); found.held) {
      return found;
    }
    prune_replicas();
    replicas_.push_back({&device, part, {}, true});
    lock.unlock();

    lease made;
    const std::exception_ptr failure = failure_of([&] {
      lease arrived = alias ? make_alias(from, device) : make_copy(from, part, device);
      device.memory.keep(arrived);
      made = std::move(arrived);
    });

    lock.lock();
    *std::find_if(replicas_.begin(), replicas_.end(), [&](const replica& copy) {
      return copy.arriving && copy.device == &device && copy.part == part;
    }) = {&device, part, made, false};
    changed_.notify_all();
    if (failure) {
      std::rethrow_exception(failure);
    }
    return {made, part};
  }

  [[nodiscard]] bool resident_on(device_context& device, const byte_runs& wanted) {
    const std::lock_guard lock(mutex_);
    return home_.device == &device || find_replica(device, wanted).held;
  }

  /// Makes `device` the owner. A whole replica there becomes the home without a transfer.
  void migrate(device_context& device) {
    const hold reading(*this, intent::transfer_out);
    if (&owner() == &device) {
      return;
    }
    std::unique_lock lock(mutex_);
    device_block next{&device, find_replica(device, whole()).held};
    lock.unlock();
    if (!next.held || next.held->aliased) {
      next.held = make_copy(reading.home(), whole(), device);
    }
    drop_replicas(&device);
    lock.lock();
    std::swap(home_, next);
    owner_ = &device;
  }

  /// Called under a hold of the matching kind.
  void expose(exposure how) {
    const std::lock_guard lock(mutex_);
    exposure_ = how;
    ++exposures_;
  }

  void end_exposure() {
    const std::lock_guard lock(mutex_);
    if (--exposures_ == 0) {
      exposure_ = exposure::none;
    }
  }

 private:
  struct replica {
    device_context* device;
    byte_runs part;
    std::weak_ptr<allocation> held;  ///< Expires when its device evicts it.
    bool arriving;
  };

  void refuse_if_exposed(bool writing) const {
    if (exposure_ == exposure::expired) {
      fail<error>({"this view or expression has outlived the container that wrapped its memory"});
    }
    if (exposure_ == exposure::writing || (exposure_ == exposure::reading && writing)) {
      fail<error>({"cannot ", writing ? "write" : "read",
                   " a container while it is lent or mapped for ",
                   exposure_ == exposure::writing ? "writing" : "reading"});
    }
  }

  device_block enter(intent purpose) {
    before_direct_use();
    const bool writing = purpose != intent::transfer_out;
    std::unique_lock lock(mutex_);
    const std::uint64_t turn = asked_++;
    changed_.wait(lock,
                  [&] { return turn == served_ && !writing_ && (!writing || readers_ == 0); });
    ++served_;
    changed_.notify_all();
    refuse_if_exposed(writing);
    readers_ += writing ? 0 : 1;
    writing_ = writing;
    uploading_ = purpose == intent::transfer_in;
    return home_;
  }

  void leave(intent purpose) {
    const std::lock_guard lock(mutex_);
    readers_ -= purpose == intent::transfer_out ? 1 : 0;
    writing_ = uploading_ = false;
    changed_.notify_all();
  }

  local_copy find_replica(device_context& device, const byte_runs& wanted) {
    for (const replica& copy : replicas_) {
      if (copy.device == &device && copy.part.serves(wanted)) {
        if (lease held = copy.held.lock()) {
          device.memory.touch(*held);
          return {std::move(held), copy.part};
        }
      }
    }
    return {};
  }

  [[nodiscard]] bool is_arriving(const device_context& device, const byte_runs& wanted) const {
    return std::ranges::any_of(replicas_, [&](const replica& copy) {
      return copy.arriving && copy.device == &device && copy.part.serves(wanted);
    });
  }

  static void release(const replica& copy) {
    if (const lease held = copy.held.lock()) {
      copy.device->memory.drop(held);
    }
  }

  /// Forgets the evicted replicas, and the oldest if there are too many.
  void prune_replicas() {
    if (replicas_.size() >= most_replicas) {
      release(replicas_.front());
    }
    forget_replicas([](const replica& copy) { return copy.held.expired(); });
  }

  /// Drops every replica or, before a move to `new_owner`, those there and the aliases.
  void drop_replicas(const device_context* new_owner) {
    const std::lock_guard lock(mutex_);
    forget_replicas([&](const replica& copy) {
      const lease held = copy.held.lock();
      return new_owner == nullptr || copy.device == new_owner || (held && held->aliased);
    });
  }

  template <class Predicate>
  void forget_replicas(const Predicate& unwanted) {
    for (auto copy = replicas_.begin(); copy != replicas_.end();) {
      if (!copy->arriving && unwanted(*copy)) {
        release(*copy);
        copy = replicas_.erase(copy);
      } else {
        ++copy;
      }
    }
  }

  static lease make_copy(const device_block& from, const byte_runs& part, device_context& device) {
    const device_block to{&device, device.memory.allocate(part.bytes(), true)};
    if (part.bytes() != 0) {
      copy_between_devices(from, part, to);
    }
    ++device.link.counted.migrations;
    device.link.counted.bytes_migrated += part.bytes();
    return to.held;
  }

  /// The block keeps its aliases, so that a writer can wait for the kernels reading them. A GPU is
  /// sure to see the host's memory only as it was when its buffer was made, so it gets a new one
  /// each time, and the old ones go once nothing else refers to them.
  lease make_alias(const device_block& from, device_context& device) {
    from.device->queue.wait_for_writes(from.memory());
    const trace_scope traced(device.link, "migration", "alias");
    lease alias = std::make_shared<allocation>();
    alias->aliased = from.held;
    std::shared_ptr<void> map;  // A spare one is closed after the lock.
    if (from.device->link.can.is_integrated) {
      map = std::make_shared<host_view>(from, whole(), CL_MAP_READ);
    }

    const std::lock_guard lock(mutex_);
    block& shown = from.memory();
    if (!shown.map_for_aliases) {
      shown.map_for_aliases.swap(map);
    }
    const auto is_on_device = [&](const auto& other) { return other->queue == &device.queue; };
    auto known = std::find_if(shown.aliases.begin(), shown.aliases.end(), is_on_device);
    if (device.link.can.is_integrated) {
      std::erase_if(shown.aliases, [&](const auto& other) {
        return is_on_device(other) && other.use_count() == 1;
      });
      known = shown.aliases.end();
    }
    alias->memory =
        known != shown.aliases.end()
            ? *known
            : shown.aliases.emplace_back(device.memory.wrap(shown.host, shown.capacity));
    ++device.link.counted.migrations;
    return alias;
  }

  const std::size_t bytes_;
  std::atomic<device_context*> owner_;
  std::atomic<std::uint64_t> version_{0};

  bool is_gathered_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  device_block home_;
  std::list<replica> replicas_;  ///< Oldest first.
  std::vector<std::weak_ptr<container_link>> links_;
  std::uint64_t asked_ = 0;
  std::uint64_t served_ = 0;
  std::size_t readers_ = 0;
  bool writing_ = false;
  bool uploading_ = false;
  exposure exposure_ = exposure::none;
  std::size_t exposures_ = 0;
  std::optional<std::pair<std::uint64_t, std::uint64_t>> memo_;
  std::shared_ptr<const void> attached_;
  std::uint64_t attached_version_ = 0;
};

/// Storage of unspecified contents.
inline std::shared_ptr<storage> allocate_storage(device_context& device, std::size_t bytes) {
  refuse_if_forked();
  return std::make_shared<storage>(device_block{&device, device.memory.allocate(bytes)});
}

}  // namespace perch::detail
