/// \file
/// Host memory for fast transfers, and scoped access to a container's elements.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/container/container.hpp>
#include <perch/device.hpp>
#include <perch/evaluation/host_access.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace perch {

/// An allocator of memory that one device copies to and from at the full rate of the bus. Freed
/// memory stays pinned for reuse, up to 1 GiB for each device.
template <class T>
  requires std::is_object_v<T>
class pinned_allocator {
 public:
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  pinned_allocator() : place_(default_device()) {}
  pinned_allocator(perch::device place) noexcept : place_(place) {}

  template <class U>
  pinned_allocator(const pinned_allocator<U>& other) noexcept : place_(other.device()) {}

  [[nodiscard]] T* allocate(std::size_t count) {
    if (count > SIZE_MAX / sizeof(T)) {
      throw std::bad_array_new_length();
    }
    return reinterpret_cast<T*>(detail::allocate_pinned(context_of(place_), count * sizeof(T)));
  }

  void deallocate(T* memory, std::size_t /*count*/) noexcept {
    detail::deallocate_pinned(context_of(place_), reinterpret_cast<std::byte*>(memory));
  }

  [[nodiscard]] perch::device device() const noexcept { return place_; }

  friend bool operator==(const pinned_allocator&, const pinned_allocator&) = default;

 private:
  perch::device place_;
};

/// A container's elements as a contiguous range on the host, in its own layout. While it is open,
/// a statement that conflicts with it throws.
template <class T>
  requires element<std::remove_const_t<T>>
class host_map {
 public:
  /// \cond
  host_map(const detail::tensor& whole, const detail::ownership& owned)
      : mapping_(detail::open_mapping(whole, owned, !std::is_const_v<T>)), size_(whole.at.size()) {}
  /// \endcond

  [[nodiscard]] T* data() const noexcept {
    return mapping_ ? reinterpret_cast<T*>(mapping_->data()) : nullptr;
  }
  [[nodiscard]] std::size_t size() const noexcept { return mapping_ ? size_ : 0; }
  [[nodiscard]] T* begin() const noexcept { return data(); }
  [[nodiscard]] T* end() const noexcept { return data() + size(); }
  T& operator[](std::size_t index) const noexcept { return data()[index]; }

  /// Ends the scope early, and throws if what was written cannot be sent to the device. The
  /// destructor does the same, but leaves such a failure for the next read of the container.
  void unmap() {
    if (const std::unique_ptr<detail::mapping> open = std::move(mapping_)) {
      open->close();
    }
  }

 private:
  std::unique_ptr<detail::mapping> mapping_;
  std::size_t size_;
};

/// Waits for `x` and shows its elements, without a copy if its device uses the host's memory.
/// Statements may go on reading it.
template <element T, int Rank, layout Layout>
[[nodiscard]] host_map<const T> map_read(const detail::container<T, Rank, Layout>& x) {
  return {tensor_of(x), ownership_of(x)};
}

/// The same for reading and writing. No statement may use `x` meanwhile.
template <element T, int Rank, layout Layout>
[[nodiscard]] host_map<T> map_write(detail::container<T, Rank, Layout>& x) {
  return {tensor_of(x), ownership_of(x)};
}

}  // namespace perch

#include <perch/backend/restore_macros.hpp>
