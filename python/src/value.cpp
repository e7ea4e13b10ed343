#include "value.hpp"

#include <perch/backend/operations/map/function.hpp>

#include <utility>

#include "gil.hpp"

namespace perch::python {

nb::tuple extents::as_tuple() const {
  if (rank == 0) {
    return nb::make_tuple();
  }
  return rank == 1 ? nb::make_tuple(rows) : nb::make_tuple(rows, cols);
}

std::string extents::text() const { return nb::repr(as_tuple()).c_str(); }

borrowed_memory::~borrowed_memory() {
  without_gil([&] { wrapper.reset(); });
}

value::value(tensor stored, dtype of, const value_ptr& viewed)
    : type(of),
      shape{stored.type.rank, stored.at.rows, stored.at.cols},
      elements_(std::move(stored)),
      base_(viewed ? viewed->owner().shared_from_this() : nullptr) {}

value::value(const node& step, dtype of, std::span<const value_ptr> operands)
    : type(of), shape{step.rank, step.at.rows, step.at.cols}, elements_({of.element}), step_(step) {
  attach(operands);
}

value::~value() { detach(); }

bool value::has_several_users() const {
  for (const link* each = readers_; each != nullptr; each = each->next) {
    if (each->user != readers_->user) {
      return true;
    }
  }
  return false;
}

bool value::depends_on_host() {
  for (std::size_t n = 0; n < arity(); ++n) {
    if (operand(n)->depends_on_host()) {
      return true;
    }
  }
  return owner().host_views != 0;
}

std::size_t value::weight() const {
  std::size_t nodes = 1;
  for (std::size_t n = 0; n < arity(); ++n) {
    nodes += operand(n)->weight();
  }
  return nodes;
}

void value::store(tensor result) {
  elements_ = std::move(result);
  descriptor = nullptr;
  step_.op = nullptr;
  detach();
}

void value::become_copy_of(const value_ptr& equal) {
  detach();
  descriptor = nullptr;
  step_ = {&functions::same, type.element, shape.rank, {0, shape.rows, shape.cols}};
  was_computed = false;
  attach({&equal, 1});
}

void value::attach(std::span<const value_ptr> operands) {
  step_.arity = static_cast<std::uint8_t>(operands.size());
  for (std::size_t n = 0; n < operands.size(); ++n) {
    link*& first = operands[n]->owner().readers_;
    links_[n] = {operands[n], this, first, &first};
    if (first != nullptr) {
      first->pointer_here = &links_[n].next;
    }
    first = &links_[n];
  }
}

/// Releasing an operand can let other threads run, so that comes when the lists are in order.
void value::detach() {
  std::array<value_ptr, most_operands> released;
  for (std::size_t n = 0; n < arity(); ++n) {
    link& leaving = links_[n];
    *leaving.pointer_here = leaving.next;
    if (leaving.next != nullptr) {
      leaving.next->pointer_here = leaving.pointer_here;
    }
    released[n] = std::move(leaving.operand);
  }
  step_.arity = 0;
}

}  // namespace perch::python
