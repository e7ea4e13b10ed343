/// \file
/// What a launcher gives a kernel for each of its parameters.
#pragma once

#include <perch/backend/device/device_context.hpp>
#include <perch/backend/device/launch.hpp>
#include <perch/backend/operations/element_type.hpp>
#include <perch/backend/operations/window.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

namespace perch::detail {

/// Elements in the memory of the device that is to use them.
struct resident {
  device_context* device = nullptr;
  lease held;
  window at;
  element_type type = element_type::u8;
};

/// The buffer in a slot of the command list. Without a slot, the kernel gets a null pointer.
struct buffer_in {
  static constexpr std::size_t none = SIZE_MAX;

  constexpr buffer_in(const std::optional<std::size_t>& in_slot, access used)
      : slot(in_slot.value_or(none)), mode(used) {}

  std::size_t slot;
  access mode;
};

/// Memory that launches use, by its place in their list.
struct command_slot {
  std::size_t bytes = 0;
  bool is_scratch = false;  ///< Fresh memory will do.
  lease held = nullptr;     ///< What the launcher has brought along, if anything.
};

inline void pass_window(launch& call, const window& at) {
  call.pass(std::array<cl_ulong, 3>{at.offset, at.down, at.across});
}

/// It refers to what it was made from, so it lives no longer than the call that takes it.
class parameter {
 public:
  /// A `ulong`.
  template <std::unsigned_integral Number>
  constexpr parameter(Number size) : kind_(kind::size), number_(size) {}

  template <std::same_as<float> Float>
  constexpr parameter(Float value)
      : kind_(kind::single), number_(std::bit_cast<std::uint32_t>(value)) {}

  constexpr parameter(const argument& bytes) : kind_(kind::bytes), bytes_(&bytes) {}

  /// A buffer and its window. Without memory, the buffer is a null pointer.
  constexpr parameter(const resident& elements, access mode = access::read)
      : kind_(kind::elements), mode_(mode), elements_(&elements) {}

  constexpr parameter(const window& at) : kind_(kind::window), window_(&at) {}

  constexpr parameter(const buffer_in& buffer)
      : kind_(buffer.slot != buffer_in::none ? kind::buffer : kind::null),
        mode_(buffer.mode),
        number_(buffer.slot) {}

  /// A use for which the kernel has no parameter.
  constexpr parameter(const use_of& used)
      : kind_(kind::use), mode_(used.mode), number_(used.slot) {}

  /// Stands for all the parameters of a contiguous list.
  template <class List>
  static constexpr parameter each_of(const List& list) {
    parameter all(list.size());
    all.kind_ = kind::list;
    all.list_ = list.size() == 0 ? nullptr : &*list.begin();
    return all;
  }

  void pass_to(launch& call, std::vector<command_slot>& slots) const {
    switch (kind_) {
      case kind::size:
        call.pass(cl_ulong{number_});
        break;
      case kind::single:
        call.pass(static_cast<std::uint32_t>(number_));
        break;
      case kind::bytes:
        call.arguments.push_back(*bytes_);
        break;
      case kind::elements:
        if (elements_->held) {
          call.pass_buffer(slots.size(), mode_);
          slots.push_back({elements_->held->bytes, false, elements_->held});
        } else {
          call.pass(cl_mem{});
        }
        pass_window(call, elements_->at);
        break;
      case kind::window:
        pass_window(call, *window_);
        break;
      case kind::buffer:
        call.pass_buffer(number_, mode_);
        break;
      case kind::null:
        call.pass(cl_mem{});
        break;
      case kind::use:
        call.uses.push_back({number_, mode_});
        break;
      case kind::list:
        for (std::size_t index = 0; index < number_; ++index) {
          list_[index].pass_to(call, slots);
        }
        break;
    }
  }

 private:
  enum class kind : std::uint8_t { size, single, bytes, elements, window, buffer, null, use, list };

  kind kind_;
  access mode_ = access::read;
  std::uint64_t number_ = 0;  ///< The value, the slot, or the length of the list.
  const argument* bytes_ = nullptr;
  const resident* elements_ = nullptr;
  const window* window_ = nullptr;
  const parameter* list_ = nullptr;
};

using parameter_list = std::initializer_list<parameter>;

}  // namespace perch::detail
