/// \file
/// The scope of `record`, which runs nothing.
///
/// A move or a swap gives a container another storage, and a replay cannot do that. So at the end
/// each container gets its own back, and the recording copies the other one's elements into it.
#pragma once

#include <perch/evaluation/fusion/open_scope.hpp>
#include <perch/evaluation/host_copy.hpp>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace perch::detail {

class recording_scope final : public open_scope {
 public:
  recording_scope() = default;

  /// It leaves the containers as it found them, but see `keep_first_shapes`.
  ~recording_scope() {
    for (const change& each : changes_) {
      if (each.had_shape || !each.own->data || each.own->data->awaits_first_write() ||
          is_given_back(*each.own)) {
        each.undo();
      }
    }
  }

  [[nodiscard]] step_list close() {
    if (unrepeatable_ != nullptr) {
      fail<error>({"cannot record ", unrepeatable_, ": do that outside record, or use fuse"});
    }
    copy_moved_elements();
    for (const change& each : changes_) {
      if (each.had_shape) {
        each.undo();
      }
    }
    return std::move(list_);
  }

  /// Lets the containers that got their first shape here keep it.
  void keep_first_shapes() { changes_.clear(); }

  using open_scope::add;

  void add(const statement& work) override {
    if (work.has_unassigned_scalar()) {
      fail<error>(
          {"cannot record a read of a scalar that has never been assigned: give it a "
           "device or a value first"});
    }
    open_scope::add(work);
  }

  void make_way() override {
    fail<error>(
        {"cannot record a read or a write by the host, or work that waits for it, such as "
         "solve: do that outside record, or use fuse"});
  }

  void make_way_quietly() noexcept override {}
  [[nodiscard]] bool is_recording() const override { return true; }

  void note_change(ownership& owner, tensor& own) noexcept override {
    if (std::ranges::find(changes_, &owner, &change::owner) == changes_.end()) {
      changes_.push_back(
          {&owner, &own, own, owner.has_shape, owner.borrowed, owner.borrowed_buffer});
    }
    if (outer_ != nullptr) {
      outer_->note_change(owner, own);
    }
  }

  void note_destruction(const ownership& owner) noexcept override {
    std::erase_if(changes_, [&](const change& each) { return each.owner == &owner; });
    if (outer_ != nullptr) {
      outer_->note_destruction(owner);
    }
  }

  void note_unrepeatable(const char* what) noexcept override { unrepeatable_ = what; }

 private:
  /// A container that has changed, and what it had before.
  struct change {
    ownership* owner;
    tensor* own;
    tensor before;
    bool had_shape;
    std::shared_ptr<borrowed_array> borrowed;
    std::shared_ptr<detail::borrowed_buffer> borrowed_buffer;

    void undo() const {
      *own = before;
      owner->has_shape = had_shape;
      owner->borrowed = borrowed;
      owner->borrowed_buffer = borrowed_buffer;
    }
  };

  /// Whether these elements return to a container that had them before.
  [[nodiscard]] bool is_given_back(const tensor& elements) const {
    return std::ranges::any_of(changes_, [&](const change& each) {
      return each.had_shape && each.before.data == elements.data;
    });
  }

  void copy_moved_elements() {
    std::vector<std::pair<tensor, tensor>> copies;
    for (const change& each : changes_) {
      const tensor& now = *each.own;
      if (each.had_shape ? !each.owner->has_shape || now.at != each.before.at
                         : is_given_back(now)) {
        fail<error>(
            {"cannot record the reshaping of a container, or a move out of one: do that "
             "outside record, or use fuse"});
      }
      if (each.had_shape && now.data != each.before.data) {
        copies.emplace_back(now, each.before);
      }
    }
    for (auto& [from, to] : copies) {
      if (is_given_back(from)) {
        const tensor saved = allocate_tensor(to.device(), from.type, from.at.rows, from.at.cols);
        copy_elements(std::exchange(from, saved), saved);
      }
    }
    for (const auto& [from, to] : copies) {
      copy_elements(from, to);
    }
  }

  std::vector<change> changes_;
  const char* unrepeatable_ = nullptr;
};

}  // namespace perch::detail
