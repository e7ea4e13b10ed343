#include "evaluation.hpp"

#include <perch/backend/device/process.hpp>
#include <perch/backend/operations/map/function.hpp>
#include <perch/evaluation/evaluate.hpp>
#include <perch/evaluation/indices.hpp>
#include <perch/evaluation/overlap.hpp>

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "gil.hpp"
#include "scopes.hpp"
#include "sharing.hpp"

namespace perch::python {
namespace {

/// A longer chain is cut, so that a loop piles up neither nodes nor the arrays that they keep.
constexpr std::size_t most_pending_nodes = 48;

bool has_own_kernel(const value& part) {
  const operation* const op = part.step().op;
  return !op->is.elementwise && dynamic_cast<const kernel_operation*>(op) != nullptr;
}

/// Computes those parts of a value that are better stored than computed again: what has been
/// computed once already, and products and the like that others may use too.
/// \return Whether a product or the like remains in it.
bool store_shared_parts(const value_ptr& whole, const value* given) {
  bool is_dear = whole->arity() != 0 && has_own_kernel(*whole);
  for (std::size_t n = 0; n < whole->arity(); ++n) {
    if (whole->operand(n)->arity() == 0) {
      continue;
    }
    const value_ptr part = whole->operand(n);
    const bool is_shared = part.get() != given && (part->names != 0 || part->has_several_users());
    if (part->was_computed || is_from_outside_scope(*part)) {
      compute(part);
    } else if (store_shared_parts(part, given)) {
      if (is_shared) {
        compute(part);
      } else {
        is_dear = true;
      }
    }
  }
  return is_dear;
}

bool overlaps(const value& a, const value& b) {
  return a.elements().data == b.elements().data && may_overlap(a.elements().at, b.elements().at);
}

/// A statement on its way to the engine. Until it has been enqueued, no other thread may write what
/// it reads, since the user may never have seen those arrays as its operands.
class submission {
 public:
  submission() {
    leaves_.reserve(4);
    under_way_.push_back(this);
  }
  submission(const submission&) = delete;
  submission& operator=(const submission&) = delete;
  ~submission() { std::erase(under_way_, this); }

  statement work;

  node_index add(const value_ptr& root) {
    if (root->is_stored()) {
      leaves_.push_back(root);
      return work.add(root->elements());
    }
    node step = root->step();
    for (std::size_t n = 0; n < step.arity; ++n) {
      step.child[n] = add_rounded(root->operand(n));
    }
    if (root->descriptor) {
      work.keep(root->descriptor);
    }
    root->was_computed = root->names != 0;
    return work.add(step);
  }

  /// \param target Null for new storage.
  template <std::invocable Launch>
  void run(device_context* place, value* target, const Launch& launch) {
    host_contact contact;
    for (const value_ptr& leaf : leaves_) {
      note_use(*leaf, false);
      contact.add(*leaf);
    }
    if (target != nullptr) {
      note_use(*target, true);
      contact.add(*target);
    }
    without_gil([&] {
      contact.before_use();
      launch();
      contact.after_use(place);
    });
  }

  /// Waits for those that other threads have begun so far, and that read these elements.
  static void wait_for_readers(const value& target) {
    const auto is_in_the_way = [&, last = count_](const submission* other) {
      return other->number_ <= last &&
             std::ranges::any_of(other->leaves_,
                                 [&](const value_ptr& leaf) { return overlaps(*leaf, target); });
    };
    while (std::ranges::any_of(under_way_, is_in_the_way)) {
      refuse_if_forked();
      without_gil([] { std::this_thread::sleep_for(std::chrono::microseconds(20)); });
    }
  }

 private:
  /// The engine rounds a narrow type only when it is stored. Here a value must be the same whether
  /// it is stored or not.
  node_index add_rounded(const value_ptr& part) {
    const node_index exact = add(part);
    const bool computes =
        part->arity() != 0 && (part->step().op->is.elementwise || has_own_kernel(*part));
    if (!computes || !part->type.is_narrow() || part->type.is_bool) {
      return exact;
    }
    return work.add({&functions::convert, part->type.element, part->shape.rank}, {exact});
  }

  static inline std::vector<const submission*>& under_way_ = *new std::vector<const submission*>;
  static inline std::uint64_t count_ = 0;

  std::uint64_t number_ = ++count_;
  std::vector<value_ptr> leaves_;
};

/// Lists the nearest pending values above `user` that have names. Those above them read only them.
void find_named(value& user, std::vector<value_ptr>& found) {
  if (user.names != 0) {
    found.push_back(user.shared_from_this());
    return;
  }
  for (const value::link* each = user.first_reader(); each != nullptr; each = each->next) {
    find_named(*each->user, found);
  }
}

device_context* leftmost_home(std::span<const value_ptr> operands) {
  for (const int least_rank : {1, 0}) {
    for (const value_ptr& each : operands) {
      if (each->shape.rank >= least_rank && each->device() != nullptr) {
        return each->device();
      }
    }
  }
  return nullptr;
}

}  // namespace

value_ptr pending(const callee& called, dtype type, std::span<const value_ptr> operands,
                  std::shared_ptr<const operation> made) {
  node step{called.op, type.element, called.rank, {0, called.rows}};
  std::array<node, value::most_operands> described;
  std::size_t weight = 1;
  for (const value_ptr& each : operands) {
    const auto [rank, rows, cols] = each->shape;
    described[step.arity] = {nullptr, each->type.element, rank, {0, rows, cols}};
    step.child[step.arity] = step.arity;
    ++step.arity;
    weight += each->weight();
  }
  step.at = called.op->validate({step, described});
  checked_bytes({type.element, step.rank}, step.at.rows, step.at.cols);
  for (const value_ptr& each : operands) {
    if (weight > most_pending_nodes && each->arity() != 0) {
      compute(each);
    }
  }
  auto result = std::make_shared<value>(step, type, operands);
  result->home = leftmost_home(operands);
  result->descriptor = std::move(made);
  note_birth(result);
  return result;
}

value_ptr pending(const literal& leaf, dtype type) {
  checked_bytes({type.element, leaf.rank}, leaf.at.rows, leaf.at.cols);
  auto result =
      std::make_shared<value>(node{leaf.op, leaf.type, leaf.rank, leaf.at, nullptr, leaf.value},
                              type, std::span<const value_ptr>());
  note_birth(result);
  return result;
}

value_ptr stored(tensor fresh) {
  const dtype type{fresh.type.element};
  return std::make_shared<value>(std::move(fresh), type);
}

const value_ptr& compute(const value_ptr& wanted) {
  if (wanted->is_stored()) {
    return wanted;
  }
  std::optional<unfused> outside;
  if (is_from_outside_scope(*wanted)) {
    without_gil([&] { outside.emplace(std::nothrow); });
  }
  store_shared_parts(wanted, nullptr);
  if (wanted->is_stored()) {
    return wanted;
  }
  device_context* const place = wanted->home;
  tensor result({});
  submission submitted;
  submitted.add(wanted);
  submitted.run(place, nullptr, [&] { result = evaluate_new(submitted.work, place, false); });
  // Another thread may have computed it meanwhile, and even have written to it.
  if (!wanted->is_stored()) {
    wanted->store(std::move(result));
    note_use(*wanted, true);
  }
  return wanted;
}

value_ptr copy_of(const value_ptr& source) {
  return pending(functions::same, source->type, source->shape.rank, {source});
}

value_ptr computed_on(const value_ptr& source, device_context* place) {
  const value_ptr copy = copy_of(source);
  copy->home = place;
  return compute(copy);
}

tensor input_of(const value_ptr& source) {
  const bool may_change = compute(source)->depends_on_host();
  return (may_change ? computed_on(source, source->device()) : source)->elements();
}

bool prepare_write(const value_ptr& target, const value* spared) {
  std::vector<value_ptr> readers;
  for (const value::link* each = target->owner().first_reader(); each != nullptr;
       each = each->next) {
    if (overlaps(*each->operand, *target)) {
      find_named(*each->user, readers);
    }
  }
  bool spared_reads = false;
  for (const value_ptr& reader : readers) {
    if (reader.get() == spared) {
      spared_reads = true;
    } else {
      compute(reader);
    }
  }
  submission::wait_for_readers(*target);
  return spared_reads;
}

void assign(const value_ptr& target, const right_side& source) {
  if (target->owner().is_read_only) {
    raise(PyExc_ValueError, {"this array is read-only"});
  }
  compute(target);
  value_ptr fitted = source.fitted;
  if (fitted->was_computed || is_from_outside_scope(*fitted)) {
    compute(fitted);
  } else if (target->depends_on_host() && fitted->depends_on_host()) {
    // The engine cannot tell whether two of the host's arrays overlap.
    fitted = computed_on(fitted, target->device());
  }
  // In `y[...] = 2 * y` the right side is not computed apart. Afterwards it stands for `y`.
  const bool is_taken_over = source.is_temporary && fitted.get() == source.given &&
                             !source.indices && fitted->first_reader() == nullptr;
  const bool must_follow = prepare_write(target, is_taken_over ? source.given : nullptr);
  store_shared_parts(fitted, source.given);
  {
    const tensor& elements = target->elements();
    submission submitted;
    assignment wanted{&elements, submitted.add(fitted)};
    if (source.indices) {
      wanted.indices = submitted.add(source.indices);
      wanted.checks_indices = elements.type.rank == 1 ? check_indices : check_line_indices;
    }
    submitted.work.assignments.push_back(wanted);
    submitted.run(target->device(), target.get(), [&] { evaluate(submitted.work); });
  }
  if (must_follow && !fitted->is_stored()) {
    fitted->become_copy_of(target);
  }
}

}  // namespace perch::python
