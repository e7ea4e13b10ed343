/// \file
/// A device's memory: its budget, the blocks kept for reuse, and the replicas that may be evicted.
#pragma once

#include <perch/backend/device/connection.hpp>
#include <perch/backend/device/process.hpp>
#include <perch/backend/device/timeline.hpp>
#include <perch/backend/memory/block.hpp>
#include <perch/backend/memory/idle_blocks.hpp>
#include <perch/backend/memory/pool_limit.hpp>
#include <perch/backend/os/memory.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail {

class memory_pool;
struct allocation;

using lease = std::shared_ptr<allocation>;

/// The right to use a block. Once the last holder has enqueued its work and let go, the block can
/// be handed out again, because the next holder's kernels queue behind that work.
struct allocation {
  std::shared_ptr<block> memory;
  std::size_t bytes = 0;
  memory_pool* pool = nullptr;          ///< Null for memory that is not the pool's.
  std::shared_ptr<allocation> aliased;  ///< What an alias shows, and must keep from reuse.

  /// Its place among the replicas that a pool keeps, under that pool's mutex.
  std::optional<std::list<lease>::iterator> kept_at;

  allocation() = default;
  allocation(const allocation&) = delete;
  allocation& operator=(const allocation&) = delete;
  ~allocation();
};

class memory_pool {
 public:
  static constexpr std::size_t most_idle_blocks = 1024;

  memory_pool(connection& link, timeline& queue)
      : link_(link), queue_(queue), budget_(first_budget(link.can)) {}

  /// Throws `out_of_memory` for a buffer that could not be had even if all others were freed.
  void require_room(std::size_t bytes) const {
    if (bytes > link_.can.buffer_bytes) {
      fail<out_of_memory>({"cannot allocate ", bytes, " bytes on ", link_.can.name,
                           ", whose largest buffer is ", link_.can.buffer_bytes, " bytes"});
    }
  }

  /// Memory of unspecified contents. Throws `out_of_memory` once there is nothing left to evict.
  /// \param for_transfer Whether a transfer fills it, which must wait for the block's last kernel.
  lease allocate(std::size_t bytes, bool for_transfer = false) {
    require_room(bytes);
    lease granted = std::make_shared<allocation>();
    granted->memory = obtain(std::min(size_class(bytes), link_.can.buffer_bytes), for_transfer);
    granted->bytes = bytes;
    granted->pool = this;
    link_.counted.bytes_in_use += bytes;
    reclaim_from_aliases(*granted->memory);
    return granted;
  }

  /// A block over memory that is not the pool's, on a device that uses the host's.
  [[nodiscard]] std::shared_ptr<block> wrap(std::shared_ptr<std::byte> host, std::size_t capacity) {
    return create_block(std::move(host), capacity);
  }

  /// Keeps a replica alive until it is dropped or evicted. Its storage refers to it weakly.
  void keep(const lease& replica) {
    const std::lock_guard lock(mutex_);
    replica->kept_at = replicas_.insert(replicas_.end(), replica);
  }

  /// Makes a replica the last to be evicted.
  void touch(const allocation& replica) {
    const std::lock_guard lock(mutex_);
    if (replica.kept_at) {
      replicas_.splice(replicas_.end(), replicas_, *replica.kept_at);
    }
  }

  void drop(const lease& replica) {
    const std::lock_guard lock(mutex_);
    if (const auto kept_at = std::exchange(replica->kept_at, std::nullopt)) {
      replicas_.erase(*kept_at);
    }
  }

  [[nodiscard]] std::size_t budget() const { return budget_; }

  void set_budget(std::size_t bytes) {
    budget_ = bytes;
    while (held_ > budget_ && (free_one() || evict_one())) {
    }
  }

  /// Gives every replica and idle block back to the driver.
  void trim() {
    while (free_one() || evict_one()) {
    }
    const std::lock_guard lock(mutex_);
    limit_ = {};
  }

  /// Runs `attempt` again after a `trim` if the driver, which allocates lazily, ran out of memory.
  /// Intel's calls that a lack of resources.
  template <class Attempt>
  void with_retry(const Attempt& attempt) {
    try {
      attempt();
      return;
    } catch (const out_of_memory&) {
      trim();
    } catch (const device_error& refusal) {
      if (refusal.code() != CL_OUT_OF_RESOURCES) {
        throw;
      }
      trim();
    }
    attempt();
  }

 private:
  friend allocation;

  /// An integrated GPU may claim all of the memory that it shares with the host.
  static std::size_t first_budget(const capabilities& can) {
    return can.is_integrated ? std::min(can.memory_bytes, installed_host_bytes() / 2)
                             : can.memory_bytes;
  }

  std::shared_ptr<block> obtain(std::size_t capacity, bool for_transfer) {
    while (true) {
      if (std::shared_ptr<block> reused = take_idle(capacity, for_transfer)) {
        return reused;
      }
      if (reserve(capacity)) {
        shrink_to_limit(capacity);
        return create_reserved(capacity);
      }
      if (capacity > budget_ || !(free_one() || evict_one())) {
        fail<out_of_memory>({"cannot allocate ", capacity, " bytes on ", link_.can.name, ": ",
                             held_.load(), " bytes of its budget of ", budget(), " are taken"});
      }
    }
  }

  /// The oldest block that can be used without waiting. Failing that, a loop may get a second
  /// block, so that it fills one while the other is read, but not a third.
  std::shared_ptr<block> take_idle(std::size_t capacity, bool for_transfer) {
    const std::lock_guard lock(mutex_);
    std::size_t busy = 0;
    const auto is_ready = [&](block& idle) {
      const bool ready = aliases_are_idle(idle) && (!for_transfer || queue_.is_idle(idle));
      busy += ready ? 0U : 1U;
      return ready;
    };
    if (std::shared_ptr<block> ready = idle_.take(capacity, is_ready)) {
      return ready;
    }
    const std::size_t most_busy = held_ + capacity <= budget_ ? 2 : 1;
    return busy >= most_busy ? idle_.take(capacity) : nullptr;
  }

  bool reserve(std::size_t capacity) {
    const std::lock_guard lock(mutex_);
    const bool fits = held_ + capacity <= budget_;
    held_ += fits ? capacity : 0;
    return fits;
  }

  /// Frees idle blocks to make up for a new one, which has been reserved.
  void shrink_to_limit(std::size_t capacity) {
    std::unique_lock lock(mutex_);
    limit_.note_miss(capacity, held_ - idle_.bytes());
    while (held_ > limit_.bytes() && idle_.count() > 0) {
      limit_.note_freed(idle_.oldest().capacity);
      lock.unlock();
      free_one();
      lock.lock();
    }
  }

  std::shared_ptr<block> create_reserved(std::size_t capacity) {
    std::shared_ptr<block> created;
    try {
      with_retry([&] {
        created = create_block(link_.can.host_memory ? host_array(capacity) : nullptr, capacity);
      });
    } catch (...) {
      held_ -= capacity;
      throw;
    }
    ++link_.counted.allocations;
    return created;
  }

  /// Perch allocates a CPU's buffers itself, which lets other devices alias them, gives them huge
  /// pages, and notices a failure that PoCL would ignore. A GPU uses only whole pages in place.
  [[nodiscard]] std::shared_ptr<std::byte> host_array(std::size_t bytes) const {
    const std::size_t page = link_.can.is_integrated ? 4096 : 1;
    std::shared_ptr<std::byte> memory = aligned_array(bytes + page - 1);
    if (memory == nullptr) {
      fail<out_of_memory>({"the host refused ", bytes, " bytes for ", link_.can.name});
    }
    const auto address = reinterpret_cast<std::uintptr_t>(memory.get());
    return {memory, memory.get() + (round_up(address, page) - address)};
  }

  std::shared_ptr<block> create_block(std::shared_ptr<std::byte> host, std::size_t capacity) {
    std::shared_ptr<block> created = queue_.new_block(capacity);
    created->host = std::move(host);
    cl_int status = CL_SUCCESS;
    created->is_in_host_memory = created->host || link_.can.is_integrated;
    const cl_mem_flags drivers_own =
        link_.can.is_integrated ? CL_MEM_ALLOC_HOST_PTR : CL_MEM_READ_WRITE;
    const cl_mem_flags flags = created->host ? CL_MEM_USE_HOST_PTR : drivers_own;
    created->buffer() =
        clCreateBuffer(link_.context()(), flags, capacity, created->host.get(), &status);
    link_.check(status, "allocating a buffer");
    return created;
  }

  /// Frees the oldest idle block, and waits until the device has really let go of it.
  bool free_one() {
    std::unique_lock lock(mutex_);
    if (idle_.count() == 0) {
      return false;
    }
    const std::shared_ptr<block> freed = idle_.take_oldest();
    held_ -= freed->capacity;
    lock.unlock();
    queue_.wait_for_uses(*freed);
    return true;
  }

  /// Evicts the replica that was read longest ago, of those that no statement is using.
  bool evict_one() {
    lease evicted;  // Declared before the lock, which its destructor takes.
    const std::lock_guard lock(mutex_);
    const auto oldest = std::find_if(replicas_.begin(), replicas_.end(),
                                     [](const lease& replica) { return replica.use_count() == 1; });
    if (oldest != replicas_.end()) {
      evicted = std::move(*oldest);
      evicted->kept_at.reset();
      replicas_.erase(oldest);
    }
    return evicted != nullptr;
  }

  /// Idle blocks may fill a quarter of the budget. Beyond that the oldest go once their kernels
  /// have ended, but never the newest, so that a loop over one huge temporary still reuses it.
  void give_back(std::shared_ptr<block> memory, std::size_t bytes) {
    link_.counted.bytes_in_use -= bytes;
    std::vector<std::shared_ptr<block>> surplus;  // Released after the lock.
    const std::lock_guard lock(mutex_);
    const std::size_t most_bytes = budget_ / 4 + memory->capacity;
    idle_.add(std::move(memory));
    while (!this_process().exiting &&
           (idle_.count() > most_idle_blocks || idle_.bytes() > most_bytes) &&
           queue_.is_idle(idle_.oldest())) {
      held_ -= idle_.oldest().capacity;
      surplus.push_back(idle_.take_oldest());
    }
  }

  connection& link_;
  timeline& queue_;
  std::atomic<std::size_t> budget_;
  std::atomic<std::size_t> held_{0};  ///< The capacity of all blocks, leased or idle.

  std::mutex mutex_;
  pool_limit limit_;
  idle_blocks idle_;
  std::list<lease> replicas_;  ///< The one that was read longest ago is first.
};

inline allocation::~allocation() {
  if (pool != nullptr && !this_process().forked) {
    pool->give_back(std::move(memory), bytes);
  }
}

}  // namespace perch::detail
