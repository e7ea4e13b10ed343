/// \file
/// The base of the scopes of `fuse` and `record`.
#pragma once

#include <perch/evaluation/fusion/step_list.hpp>
#include <perch/evaluation/scope.hpp>

#include <utility>

namespace perch::detail {

/// Has statements run at once while it lives, and leaves what was gathered as it is.
class paused_scope {
 public:
  paused_scope() = default;
  paused_scope(const paused_scope&) = delete;
  paused_scope& operator=(const paused_scope&) = delete;
  ~paused_scope() { this_process().gathering_of_thread() = paused_; }

 private:
  gathering* paused_ = std::exchange(this_process().gathering_of_thread(), nullptr);
};

/// Gathers this thread's work for as long as it lives.
class open_scope : public scope {
 public:
  open_scope(const open_scope&) = delete;
  open_scope& operator=(const open_scope&) = delete;

  void add(const statement& work) override { gather(work); }
  void add(direct_launches work) override { gather(std::move(work)); }
  void add(host_work work) override { gather(std::move(work)); }

  [[nodiscard]] bool will_write(const storage& memory) const override {
    return list_.writes(memory);
  }

 protected:
  open_scope() { this_process().gathering_of_thread() = this; }
  ~open_scope() { this_process().gathering_of_thread() = outer_; }

  virtual void before_gathering() {}

  scope* const outer_ = this_scope();
  step_list list_;

 private:
  template <class Work>
  void gather(Work&& work) {
    before_gathering();
    list_.add(std::forward<Work>(work));
  }
};

}  // namespace perch::detail
