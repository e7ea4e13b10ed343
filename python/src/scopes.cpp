#include "scopes.hpp"

#include <perch/backend/memory/storage.hpp>
#include <perch/evaluation/fusion/manual_scope.hpp>
#include <perch/evaluation/fusion/together.hpp>
#include <perch/evaluation/scope.hpp>

#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "evaluation.hpp"
#include "gil.hpp"
#include "sharing.hpp"

namespace perch::python {
namespace {

/// The owners of the storages that a recording touches, and whether it writes them. It does not
/// keep them alive, so that a value that loses its name needs no memory.
using recorded_uses = std::map<std::weak_ptr<value>, bool, std::owner_less<>>;

struct script {
  std::shared_ptr<recorded> steps;
  recorded_uses uses;
  std::vector<value_ptr> borrowed;  ///< Their storage cannot be used without them.
};

/// A `with` block that has been entered. One that is never left is never freed.
struct open_block {
  std::unique_ptr<manual_scope> gatherer;
  const scope* gathering = nullptr;
  open_block* outer = nullptr;
  std::uint64_t number = 0;
  std::optional<script> recording;
  std::vector<std::weak_ptr<value>> born;  ///< In a recording.
};

thread_local open_block* innermost_block = nullptr;

/// Null too while its scope is suspended.
open_block* current_block() {
  open_block* const block = innermost_block;
  return block != nullptr && block->gathering == this_scope() ? block : nullptr;
}

/// Gives each result that still has a name a statement of its own.
void record_named_results(const open_block& block) {
  for (const std::weak_ptr<value>& known : std::vector(block.born)) {
    if (const value_ptr each = known.lock(); each && each->names != 0) {
      compute(each);
    }
  }
}

/// The results of a recording that has failed have no elements, and say so when they are read.
void spoil_results(const open_block& block) {
  for (const std::weak_ptr<value>& known : block.born) {
    if (const value_ptr each = known.lock();
        each && each->is_stored() && awaits_first_write(each->elements())) {
      each->elements().data->spoil();
    }
  }
}

/// \return Its number, or 0 for a `fuse` inside another scope, which has nothing to do.
std::uint64_t enter_block(bool records) {
  static std::uint64_t count = 0;
  if (!records && this_scope() != nullptr) {
    return 0;
  }
  if (const open_block* const outer = current_block(); outer != nullptr && outer->recording) {
    record_named_results(*outer);
  } else {
    without_gil(before_direct_use);
  }
  auto block = std::make_unique<open_block>();
  block->gatherer = records ? begin_recording() : begin_fusing();
  block->gathering = this_scope();
  block->outer = innermost_block;
  block->number = ++count;
  if (records) {
    block->recording.emplace();
  }
  innermost_block = block.release();
  return count;
}

std::optional<script> leave_block(std::uint64_t number, bool has_failed) {
  if (number == 0) {
    return {};
  }
  if (current_block() == nullptr || current_block()->number != number) {
    fail<error>({"fuse and record must end in the thread that began them, the innermost first"});
  }
  const std::unique_ptr<open_block> block(innermost_block);
  std::shared_ptr<recorded> steps;
  const std::exception_ptr failure = failure_of([&] {
    if (!block->recording || !has_failed) {
      record_named_results(*block);
      steps = without_gil([&] { return block->gatherer->close(); });
    }
  });
  innermost_block = block->outer;
  block->gatherer.reset();
  if (!steps) {
    const unfused plain(std::nothrow);
    spoil_results(*block);
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
  if (!steps || !block->recording) {
    return {};
  }
  block->recording->steps = std::move(steps);
  return std::move(block->recording);
}

void run_script(const script& called) {
  host_contact contact;
  for (const auto& [known, is_written] : called.uses) {
    if (const value_ptr used = known.lock()) {
      if (is_written) {
        prepare_write(used);
      }
      note_use(*used, is_written);
      contact.add(*used);
    }
  }
  without_gil([&] {
    contact.before_use();
    replay(*called.steps);
    contact.after_use(nullptr);
  });
}

}  // namespace

void note_birth(const value_ptr& born) {
  if (open_block* const block = current_block()) {
    born->scope_of_birth = block->number;
    if (block->recording) {
      block->born.push_back(born);
    }
  }
}

bool is_from_outside_scope(const value& part) {
  const open_block* const block = current_block();
  return block != nullptr && !part.is_stored() && part.scope_of_birth != block->number;
}

void note_use(value& used, bool is_written) {
  open_block* const block = current_block();
  if (block == nullptr || !block->recording) {
    return;
  }
  const value_ptr owner = used.owner().shared_from_this();
  const auto [entry, is_new] = block->recording->uses.emplace(owner, false);
  entry->second = entry->second || is_written;
  if (is_new && owner->borrowed) {
    block->recording->borrowed.push_back(owner);
  }
}

void bind_scopes(nb::module_& core) {
  nb::class_<script>(core, "Script").def("run", run_script);
  core.def("enter_block", enter_block);
  core.def("leave_block", leave_block);
}

}  // namespace perch::python
