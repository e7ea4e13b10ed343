/// \file
/// How a plan is found again.
#pragma once

#include <perch/evaluation/scope.hpp>
#include <perch/sparse/pattern.ipp>
#include <perch/sparse/plans.hpp>

#include <algorithm>
#include <mutex>
#include <utility>

namespace perch::detail {

/// It knows the living plans whose first operand it identifies.
struct pattern_identity {
  std::mutex mutex;
  std::vector<std::weak_ptr<const sparse_plan>> plans;
};

std::shared_ptr<pattern_identity> new_identity() { return std::make_shared<pattern_identity>(); }

void recent_plans::keep(shared_pattern plan) const {
  shared_pattern oldest;  // Is freed after the mutex.
  const std::lock_guard lock(mutex_);
  std::erase(kept_, plan);
  if (kept_.size() == count_) {
    oldest = std::move(kept_.front());
    kept_.erase(kept_.begin());
  }
  kept_.push_back(std::move(plan));
}

/// Stands for the contents of a vector of indices, until that is next written.
struct index_stamp {
  /// The columns of one matrix may each be such a vector.
  static constexpr std::size_t most_plans = 8;

  std::shared_ptr<pattern_identity> identity = new_identity();
  recent_plans keeper{most_plans};
};

inline std::shared_ptr<const index_stamp> stamp_of(const tensor& indices) {
  return std::static_pointer_cast<const index_stamp>(
      attach(indices, std::make_shared<const index_stamp>()));
}

/// A recording cannot plan again, so each of its calls checks that the indices are still the same.
inline void watch(const tensor& indices, const std::shared_ptr<const index_stamp>& stamp) {
  run_in_turn({{indices}, {}, [stamp](auto read, auto /*written*/) {
                 if (stamp_of(read.front()) != stamp) {
                   fail<error>(
                       {"the indices of a sparse operation have been written since it was "
                        "recorded: record it again"});
                 }
               }});
}

/// All that a plan follows from.
class plan_request {
 public:
  enum class kind : std::uint8_t {
    merged,
    shared,
    kronecker,
    entry_rows,
    band,
    part,
    diagonal,
    assembly,
    joined,
    blocks,
    product
  };

  plan_request(kind wanted, device place)
      : key_{static_cast<std::size_t>(wanted),
             reinterpret_cast<std::uintptr_t>(&context_of(place))},
        place_(place),
        is_large_(wanted == kind::kronecker || wanted == kind::product) {}

  /// \return The pattern, which is one of no rows if the matrix has no shape.
  const sparse_pattern& add(const shared_pattern& operand) {
    operand->require_narrow("sparse algebra");
    add(operand->identity);
    is_large_ = is_large_ || operand->is_large;
    keeper_ = keeper_ ? keeper_ : operand->keeper.lock();
    if (operand->is_planned) {
      planned_.push_back(operand);
    }
    if (!operand->starts.data && !empty_) {
      empty_ = upload_pattern<std::uint32_t>(0, {0}, {}, place_);
    }
    return operand->starts.data ? *operand : *empty_;
  }

  void add(const std::optional<tensor>& indices) {
    add({indices ? indices->at.rows + 1 : 0});
    if (!indices || !indices->data) {
      return;
    }
    if (const scope* const open = this_scope();
        open != nullptr && open->will_write(*indices->data)) {
      before_direct_use();
    }
    const std::shared_ptr<const index_stamp> stamp = stamp_of(*indices);
    if (is_recording()) {
      watch(*indices, stamp);
    }
    add(stamp->identity);
    add({indices->at.offset, indices->at.down});
    keeper_ = keeper_ ? keeper_ : std::shared_ptr<const recent_plans>(stamp, &stamp->keeper);
  }

  void add(std::initializer_list<std::size_t> numbers) { key_.insert(key_.end(), numbers); }

  /// \param make Fills in a new plan, if none is found.
  template <class Plan = sparse_plan, class Maker>
  std::shared_ptr<const Plan> get(const Maker& make) {
    shared_plan found = find();
    if (!found) {
      const pattern_work at_once;
      const std::shared_ptr<sparse_plan> made = std::make_shared<Plan>();
      make(static_cast<Plan&>(*made));
      enter(made);
      found = made;
    }
    if (keeper_ && !is_large_) {
      keeper_->keep(found);
    }
    return std::static_pointer_cast<const Plan>(found);
  }

 private:
  void add(const std::shared_ptr<pattern_identity>& identity) {
    // A plan holds its operands' identities, so no other can have their addresses while it lives.
    key_.push_back(reinterpret_cast<std::uintptr_t>(identity.get()));
    operands_.push_back(identity);
  }

  [[nodiscard]] pattern_identity& registry() const {
    static pattern_identity& without_operands = *new pattern_identity;
    return operands_.empty() ? without_operands : *operands_.front();
  }

  [[nodiscard]] shared_plan find() const {
    pattern_identity& known = registry();
    const std::lock_guard lock(known.mutex);
    for (std::size_t n = known.plans.size(); n-- > 0;) {
      shared_plan plan = known.plans[n].lock();
      if (!plan) {
        known.plans[n] = known.plans.back();
        known.plans.pop_back();
      } else if (plan->key == key_) {
        return plan;
      }
    }
    return nullptr;
  }

  void enter(const std::shared_ptr<sparse_plan>& made) const {
    made->is_planned = made->can_be_found = true;
    made->is_large = is_large_;
    made->keeper = keeper_;
    made->key = key_;
    made->operands = operands_;
    made->planned_operands = planned_;
    pattern_identity& known = registry();
    const std::lock_guard lock(known.mutex);
    known.plans.emplace_back(made);
  }

  std::vector<std::size_t> key_;
  device place_;
  bool is_large_;
  std::vector<std::shared_ptr<pattern_identity>> operands_;
  std::vector<shared_pattern> planned_;
  std::shared_ptr<const recent_plans> keeper_;
  shared_pattern empty_;
};

}  // namespace perch::detail
