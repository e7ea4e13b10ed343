/// \file
/// Turns a statement into jobs. This is a pure function of shapes and strides, which needs no
/// device and names no operation: each node's descriptor adds the node to a formula.
///
/// A job has one formula for its result, and room for one `kernel_operation`. Whatever is
/// element-wise joins that formula. Whatever finds no room gets a job and a temporary of its own.
#pragma once

#include <perch/backend/operations/job.hpp>
#include <perch/backend/operations/operation.hpp>
#include <perch/backend/operations/planning.hpp>
#include <perch/evaluation/plan.hpp>
#include <perch/evaluation/split.hpp>
#include <perch/evaluation/statement.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail {

class planner final : planning {
 public:
  /// \param work Validated. It may gain nodes, but its assignments stay as they are.
  /// \param most_operands How many leaves one kernel can take as arguments.
  static plan make(statement& work, std::size_t most_operands) {
    planner first(work, most_operands);
    const std::vector<assignment> wanted = first.rewritten(work.assignments);
    plan made = first.assign(wanted, false);
    if (!made.jobs.empty() && reads_own_output(made)) {
      made = planner(work, most_operands).assign(wanted, true);
    }
    return made;
  }

 private:
  struct node_state {
    std::uint8_t uses = 0;   ///< Counted up to two.
    bool set_apart = false;  ///< It must have a job of its own.
    std::optional<bool> costly = {};
  };

  /// A shared node's term in a formula that is still being described.
  struct emitted {
    const formula* in;
    node_index index;
    axes walk;
    term_index term;
  };

  /// A shared node's temporary.
  struct computed {
    node_index index;
    array_ref stored;
  };

  planner(graph& values, std::size_t most_operands)
      : values_(values), most_operands_(most_operands) {}

  // Statements.

  /// Applies each rule that a node brings along.
  std::vector<assignment> rewritten(std::vector<assignment> wanted) {
    std::vector<rewrite_rule> rules;
    for (const node& each : values_.nodes()) {
      const rewrite_rule rule = each.op->is.rewrite;
      if (rule != nullptr && std::find(rules.begin(), rules.end(), rule) == rules.end()) {
        rules.push_back(rule);
      }
    }
    for (const rewrite_rule rule : rules) {
      for (assignment& each : wanted) {
        each.root = rule(*this, each.root);
        each.indices = each.indices ? rule(*this, *each.indices) : each.indices;
      }
    }
    return wanted;
  }

  plan assign(const std::vector<assignment>& wanted, bool through_temporaries) {
    const assignment& first = wanted.front();
    const window scattered{0, at(first.root).at.rows, at(first.root).at.cols};
    const window& shape = first.indices ? scattered : first.target->at;
    if (shape.empty()) {
      return {};
    }
    job last;
    formula& result = last.result;
    const axes to = orient(result, shape, first.target->type.rank);
    states_.resize(values_.nodes().size());
    for (const assignment& each : wanted) {
      add_output(last, each, to);
      count_uses(each.root);
    }
    if (first.indices) {
      count_uses(*first.indices);
    }
    plan_.targets = plan_.slots.size();

    const std::size_t by_products = wanted.back().is_by_product ? 1 : 0;
    const bool alone = wanted.size() == 1 + by_products && !first.indices;
    const auto value_of = [&](node_index root, element_type kept_as, axes walk) {
      split(root, alone ? most_operands_ : most_operands_ / 2);
      return through_temporaries ? load(result, materialize(root, walk.is_turned(), kept_as), walk)
                                 : emit(result, root, walk, alone ? &last : nullptr);
    };
    for (const assignment& each : wanted) {
      result.values.push_back(value_of(each.root, each.target->type.element, to));
    }
    if (first.indices) {
      result.index =
          value_of(*first.indices, working_type(at(*first.indices).type), to.down_rows());
    }
    if (first.changed != triangle::both) {
      last.wanted =
          (first.changed == triangle::lower) != to.is_turned() ? triangle::lower : triangle::upper;
    }
    schedule(last);
    return std::move(plan_);
  }

  void add_output(job& last, const assignment& each, axes to) {
    storage* const target = each.target->data.get();
    if (plan_.slots.empty() || plan_.slots.back().source != target) {
      plan_.slots.push_back({target});
    }
    array_ref output{plan_.slots.size() - 1, each.target->at, each.target->type.element};
    // A scatter to a vector counts its values by j, which is then no column of the target.
    output.at.across = each.indices && each.target->type.rank == 1 ? 0 : output.at.across;
    last.result.outputs.push_back(each.indices ? output : to.walk(output, last.result));
  }

  void count_uses(node_index index) {
    std::uint8_t& uses = states_[index].uses;
    uses = uses == 0 ? 1 : 2;
    leaf_uses_ += at(index).arity == 0 ? 1U : 0U;
    has_shared_nodes_ = has_shared_nodes_ || is_shared(index);
    if (uses == 1) {
      for (const node_index child : at(index).children()) {
        count_uses(child);
      }
    }
  }

  /// Each use of a leaf is an argument of its own, so that `x + x` and `x + y` are one program.
  [[nodiscard]] bool is_shared(node_index index) const {
    return states_[index].uses > 1 && at(index).arity > 0;
  }

  void split(node_index root, std::size_t limit) {
    if (leaf_uses_ > limit || has_shared_nodes_) {
      std::vector<node_index> parts;
      splitter::split(values_, root, limit, parts);
      for (const node_index part : parts) {
        states_[part].set_apart = true;
      }
    }
  }

  // What operations ask for.

  [[nodiscard]] const node& at(node_index index) const override { return values_[index]; }

  node_index add(node added) override {
    added.at = added.op->validate(values_.linked(added));
    return values_.add(added);
  }

  term_index emit(formula& to, node_index index, axes walk, job* host) override {
    const node& value = at(index);
    if (value.rank == 0 && walk != axes{}) {
      return emit(to, index, {}, nullptr);
    }
    if (!is_shared(index)) {
      return emit_anew(to, index, walk, host);
    }
    for (const emitted& earlier : emitted_) {
      if (earlier.in == &to && earlier.index == index && earlier.walk == walk) {
        return earlier.term;
      }
    }
    // What others need too must not vanish into a reduction.
    const bool is_in_body = host != nullptr && &to == &host->body;
    const term_index made = emit_anew(to, index, walk, is_in_body ? nullptr : host);
    emitted_.push_back({&to, index, walk, made});
    return made;
  }

  term_index emit_anew(formula& to, node_index index, axes walk, job* host) {
    const node& value = at(index);
    const bool is_apart =
        states_[index].set_apart || find_computed(index, working_type(value.type)) != nullptr;
    return is_apart ? load_temporary(to, index, walk)
                    : value.op->emit({*this, to, index, value, walk, host});
  }

  term_index emit_repeated(formula& to, node_index index, axes walk) override {
    states_[index].set_apart = states_[index].set_apart || is_costly(index);
    return emit(to, index, walk, nullptr);
  }

  term_index load_temporary(formula& to, node_index index, axes walk) override {
    return load(to, materialize_once(index, walk.is_turned(), working_type(at(index).type)), walk);
  }

  [[nodiscard]] std::optional<window> stored_window(node_index index) const override {
    const node& value = at(index);
    if (value.op->is.stored) {
      return value.at;
    }
    const std::optional<window> viewed =
        is_view(value) ? stored_window(value.child[0]) : std::nullopt;
    return viewed ? value.op->view_of(*viewed) : std::nullopt;
  }

  array_ref in_memory(node_index index, element_type if_computed) override {
    const node& value = at(index);
    if (value.op->is.stored) {
      plan_.slots.push_back({value.source});
      return {plan_.slots.size() - 1, value.at, value.type};
    }
    if (!is_view(value)) {
      return materialize_once(index, runs_down(index), if_computed);
    }
    array_ref viewed = in_memory(value.child[0], if_computed);
    viewed.at = value.op->view_of(viewed.at).value_or(viewed.at);
    return viewed;
  }

  /// A broadcast stays one, with a single copy stored.
  array_ref materialize(node_index index, bool column_major, element_type kept_as) override {
    const node& value = at(index);
    const bool any_rows = value.at.rows == any_extent;
    const bool any_cols = value.at.cols == any_extent;
    array_ref stored = temporary(kept_as, any_rows ? 1 : value.at.rows,
                                 any_cols ? 1 : value.at.cols, column_major);

    job own;
    const axes to = orient(own.result, stored.at, value.rank);
    own.result.outputs.push_back(to.walk(stored, own.result));
    own.result.values.push_back(value.op->emit({*this, own.result, index, value, to, &own}));
    schedule(own);

    stored.at.down = any_rows ? 0 : stored.at.down;
    stored.at.across = any_cols ? 0 : stored.at.across;
    return stored;
  }

  array_ref temporary(element_type type, std::size_t rows, std::size_t cols,
                      bool column_major) override {
    plan_.slots.push_back({nullptr, checked_bytes({type, 2}, rows, cols)});
    return {plan_.slots.size() - 1, dense_window(rows, cols, column_major), type};
  }

  void schedule(job& finished) override {
    std::erase_if(emitted_, [&](const emitted& each) {
      return each.in == &finished.result || each.in == &finished.body;
    });
    plan_.jobs.push_back(std::move(finished));
  }

  // Temporaries.

  static term_index load(formula& to, const array_ref& stored, axes walk) {
    return to.add({term_kind::load, walk.walk(stored, to)});
  }

  [[nodiscard]] const array_ref* find_computed(node_index index, element_type kept_as) const {
    for (const computed& earlier : computed_) {
      if (earlier.index == index && earlier.stored.type == kept_as) {
        return &earlier.stored;
      }
    }
    return nullptr;
  }

  array_ref materialize_once(node_index index, bool column_major, element_type kept_as) {
    if (const array_ref* const earlier = find_computed(index, kept_as)) {
      return *earlier;
    }
    const array_ref stored = materialize(index, column_major, kept_as);
    if (has_shared_nodes_) {
      computed_.push_back({index, stored});
    }
    return stored;
  }

  // Questions about nodes.

  static bool is_view(const node& value) { return value.op->view_of({}).has_value(); }

  bool is_costly(node_index index) {
    if (!states_[index].costly) {
      const node& value = at(index);
      states_[index].costly =
          value.op->is.costly || std::any_of(value.children().begin(), value.children().end(),
                                             [&](node_index child) { return is_costly(child); });
    }
    return states_[index].costly.value_or(false);
  }

  /// The layout in which a node is cheapest to store: that of its first matrix.
  [[nodiscard]] bool runs_down(node_index index) const {
    const node& value = at(index);
    for (const node_index child : value.children()) {
      if (at(child).rank == 2) {
        const window sample = dense_window(2, 2, runs_down(child));
        return value.op->view_of(sample).value_or(sample).runs_down();
      }
    }
    return value.at.runs_down();
  }

  graph& values_;
  std::size_t most_operands_;
  std::vector<node_state> states_;
  std::size_t leaf_uses_ = 0;
  bool has_shared_nodes_ = false;
  std::vector<emitted> emitted_;
  std::vector<computed> computed_;
  plan plan_;
};

}  // namespace perch::detail
