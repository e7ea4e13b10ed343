/// \file
/// Turns a statement into jobs. This is a pure function of shapes and strides, which needs no
/// device.
///
/// A job has one formula for its result, and room for one product, reduction or scan. Whatever is
/// element-wise joins that formula. Whatever finds no room gets a job and a temporary of its own.
#pragma once

#include <perch/backend/operations/job.hpp>
#include <perch/backend/sequence.hpp>
#include <perch/backend/operations/map/function.hpp>
#include <perch/evaluation/plan.hpp>
#include <perch/backend/operations/product/simplify.hpp>
#include <perch/evaluation/statement.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>

namespace perch::detail {

/// Which of a formula's coordinates runs along a node's rows, and which along its columns. That is
/// all there is to a transpose or a broadcast.
struct axes {
  enum class axis : std::uint8_t { none, i, j };
  axis rows = axis::none;
  axis cols = axis::none;

  static constexpr axes straight() { return {axis::i, axis::j}; }
  static constexpr axes along_row() { return {axis::j, axis::none}; }
  [[nodiscard]] constexpr axes swapped() const { return {cols, rows}; }

  /// The elements `at`, as the formula `in` walks them.
  [[nodiscard]] constexpr window walk(const window& at, const formula& in) const {
    const auto stride = [&](axis wanted) {
      return (rows == wanted ? at.down : 0) + (cols == wanted ? at.across : 0);
    };
    return {at.offset, in.rows, in.cols, stride(axis::i), stride(axis::j)};
  }
};

class planner {
 public:
  /// \param most_operands How many leaves one kernel can take as arguments.
  [[gnu::cold, gnu::noinline]] static plan make(statement& work, std::size_t most_operands) {
    const std::size_t written = work.nodes.size();
    sequence<assignment> wanted = work.assignments;
    if (work.nodes.any([](const node& each) { return each.op.kind == node_kind::product; })) {
      for (assignment& each : wanted) {
        each.root = simplifier(work).simplified(each.root);
        if (each.indices) {
          each.indices = simplifier(work).simplified(*each.indices);
        }
      }
    }
    plan made = planner(work.nodes, most_operands).assign(wanted, false);
    if (!made.jobs.empty() && reads_own_output(made)) {
      made = planner(work.nodes, most_operands).assign(wanted, true);
    }
    work.nodes.resize(written);
    return made;
  }

 private:
  planner(const sequence<node>& nodes, std::size_t most_operands)
      : nodes_(nodes), most_operands_(most_operands), set_apart_(nodes.size()) {}

  // Jobs.

  [[gnu::cold, gnu::noinline]] plan assign(const sequence<assignment>& wanted,
                                           bool through_temporaries) {
    const assignment& first = wanted.front();
    const window& shape = first.indices ? nodes_[first.root].at : first.target->at;
    if (shape.empty()) {
      return {};
    }
    job last;
    const axes to = orient(last.result, shape, first.target->type.rank);
    for (const assignment& each : wanted) {
      const window& at = each.target->at;
      last.result.outputs.push_back({target_slot(each.target->data.get()),
                                     each.indices ? at : to.walk(at, last.result),
                                     each.target->type.element});
      if (each.summed_by != nullptr) {
        last.launcher = each.summed_by;
        ++last.result.sums;
      }
    }
    plan_.targets = plan_.slots.size();

    const bool alone = wanted.size() == 1 + last.result.sums && !first.indices;
    const auto value_of = [&](node_index root, element_type kept_as) {
      if (nodes_.size() > most_operands_ / 2) {
        fit(root, alone && last.result.sums == 0 ? most_operands_ : most_operands_ / 2);
      }
      return through_temporaries ? load_temporary(last.result, root, to, kept_as)
                                 : emit(last.result, root, to, alone ? &last : nullptr);
    };
    for (const assignment& each : wanted) {
      if (each.summed_by != nullptr) {
        stored_ = first.target;
      }
      last.result.values.push_back(stored_ != nullptr
                                       ? emit(last.result, each.root, to, nullptr)
                                       : value_of(each.root, each.target->type.element));
    }
    if (first.indices) {
      last.result.index = value_of(*first.indices, unrounded_type(*first.indices));
    }
    if (last.kind == job_kind::product && first.changed != triangle::both) {
      last.wanted = (first.changed == triangle::lower) != last.side_by_side ? triangle::lower
                                                                            : triangle::upper;
    }
    plan_.jobs.push_back(std::move(last));
    return std::move(plan_);
  }

  /// Lays a formula over the elements `at` so that its rows lie along their memory.
  static axes orient(formula& work, const window& at, int rank) {
    const bool turn = rank == 1 || at.runs_down();
    work.rows = turn ? at.cols : at.rows;
    work.cols = turn ? at.rows : at.cols;
    return rank == 0   ? axes{}
           : rank == 1 ? axes::along_row()
           : turn      ? axes::straight().swapped()
                       : axes::straight();
  }

  /// Gives a node a job of its own. A broadcast stays one, with a single copy stored.
  [[gnu::cold]] operand materialize(node_index index, bool column_major, element_type kept_as) {
    const node& value = nodes_[index];
    const bool any_rows = value.at.rows == any_extent;
    const bool any_cols = value.at.cols == any_extent;
    operand stored = temporary(kept_as, any_rows ? 1 : value.at.rows, any_cols ? 1 : value.at.cols,
                               column_major);

    job own;
    const axes to = orient(own.result, stored.at, value.op.rank);
    own.result.outputs.push_back({stored.slot, to.walk(stored.at, own.result), stored.type});
    set_apart_[index] = 0;
    own.result.values.push_back(emit(own.result, index, to, &own));
    plan_.jobs.push_back(std::move(own));

    stored.at.down = any_rows ? 0 : stored.at.down;
    stored.at.across = any_cols ? 0 : stored.at.across;
    return stored;
  }

  /// A node's elements in memory, where they are if it is a container.
  operand in_memory(node_index index) { return in_memory(index, nodes_[index].op.type); }

  operand in_memory(node_index index, element_type if_computed) {
    const node& value = nodes_[index];
    if (value.op.kind == node_kind::transpose) {
      operand stored = in_memory(value.child[0], if_computed);
      stored.at = stored.at.transposed();
      return stored;
    }
    if (value.op.kind == node_kind::load) {
      plan_.slots.push_back({value.source});
      return {plan_.slots.size() - 1, value.at, value.op.type};
    }
    return materialize(index, runs_down(index), if_computed);
  }

  operand temporary(element_type type, std::size_t rows, std::size_t cols, bool column_major) {
    plan_.slots.push_back({nullptr, checked_bytes({type, 2}, rows, cols)});
    return {plan_.slots.size() - 1, dense_window(rows, cols, column_major), type};
  }

  std::size_t target_slot(storage* target) {
    if (plan_.slots.empty() || plan_.slots.back().source != target) {
      plan_.slots.push_back({target});
    }
    return plan_.slots.size() - 1;
  }

  // Formulas.

  [[gnu::cold, gnu::noinline]] static term_index add(formula& to, const term& added) {
    to.terms.push_back(added);
    return static_cast<term_index>(to.terms.size() - 1);
  }

  static term_index add_load(formula& to, operand stored, axes walk) {
    stored.at = walk.walk(stored.at, to);
    return add(to, {term_kind::load, stored});
  }

  term_index load_temporary(formula& to, node_index index, axes walk, element_type kept_as) {
    return add_load(to, materialize(index, walk.rows == axes::axis::j, kept_as), walk);
  }

  static term_index add_call(formula& to, const function& applied, element_type type,
                             std::initializer_list<term_index> arguments) {
    term call{
        term_kind::apply, {0, {}, type}, {}, &applied, static_cast<std::uint8_t>(arguments.size())};
    std::copy(arguments.begin(), arguments.end(), call.arguments.begin());
    return add(to, call);
  }

  /// Adds a node's terms to a formula.
  /// \param host The job into which a product, reduction or scan may fuse here, if any.
  [[gnu::cold, gnu::noinline]] term_index emit(formula& to, node_index index, axes walk,
                                               job* host) {
    const node& value = nodes_[index];
    if (value.op.rank == 0 && walk.rows != axes::axis::none) {
      return emit(to, index, {}, nullptr);
    }
    if (set_apart_[index] != 0) {
      return load_temporary(to, index, walk, unrounded_type(index));
    }
    term made{term_kind::constant, {0, {}, value.op.type}, value.value};
    switch (value.op.kind) {
      case node_kind::load:
        if (stored_ != nullptr && value.source == stored_->data.get() && value.at == stored_->at) {
          return to.values.front();
        }
        return add_load(to, in_memory(index), walk);
      case node_kind::constant:
        break;
      case node_kind::position:
        made.kind = term_kind::position;
        made.source.at = walk.walk(value.at, to);
        break;
      case node_kind::apply:
        made.kind = term_kind::apply;
        made.applied = value.op.applied;
        for (const node_index child : value.children()) {
          const term_index argument = emit(to, child, walk, host);
          made.arguments[made.arity++] = argument;
        }
        break;
      case node_kind::transpose:
        return emit(to, value.child[0], walk.swapped(), host);
      case node_kind::as_rows:
        return emit_broadcast(to, value.child[0], walk.cols);
      case node_kind::gather:
        if (!nodes_[value.child[0]].at.empty()) {
          made = {term_kind::gather,
                  in_memory(value.child[0], unrounded_type(value.child[0])),
                  {},
                  nullptr,
                  1,
                  {emit(to, value.child[1], walk, nullptr)}};
        }
        break;
      default:
        if (sums_nothing(value)) {
          break;
        }
        if (host == nullptr || !has_room(*host, value)) {
          return load_temporary(to, index, walk, unrounded_type(index));
        }
        fuse(*host, value, walk);
        made.kind = term_kind::fused;
    }
    return add(to, made);
  }

  [[gnu::cold]] term_index emit_broadcast(formula& to, node_index vector, axes::axis along) {
    if (is_costly(vector)) {
      set_apart_[vector] = 1;
    }
    return emit(to, vector, {along, axes::axis::none}, nullptr);
  }

  // What a job has room for once.

  /// Only the kernels of maps and sparse products can sum their results.
  static bool has_room(const job& host, const node& value) {
    return host.kind == job_kind::map &&
           (host.result.sums == 0 || (value.op.sparse != nullptr && value.op.rank == 1 &&
                                      value.op.type == host.result.type()));
  }

  [[gnu::cold]] void fuse(job& host, const node& value, axes walk) {
    const node& first = nodes_[value.child[0]];
    formula& body = host.body;
    if (value.op.kind == node_kind::sparse_product) {
      fuse_sparse_product(host, value, walk.rows == axes::axis::j);
      return;
    }
    if (value.op.rank == 2) {
      fuse_product(host, value, walk.rows == axes::axis::j);
      return;
    }
    host.kind = value.op.kind == node_kind::scan ? job_kind::scan : job_kind::reduction;
    host.reduce = value.op.reduce;
    host.whole = value.op.kind == node_kind::reduce_whole;
    host.exclusive = value.op.exclusive;
    const axes over = orient(body, {0, first.at.rows, first.at.cols}, first.op.rank);

    if (value.op.kind == node_kind::product) {
      const term_index row = emit(body, value.child[0], over, nullptr);
      const term_index vector = emit_broadcast(body, value.child[1], axes::axis::j);
      body.values.push_back(
          add_call(body, spellings::product_term.of(value.op.type), value.op.type, {row, vector}));
      return;
    }
    for (const node_index child : value.children()) {
      body.values.push_back(emit(body, child, over, nullptr));
    }
    if (value.op.reduce >= reducer::index_of_min) {
      const window numbering{0, 0, 0, host.whole ? first.at.cols : 0, 1};
      body.index =
          add(body, {term_kind::position, {0, over.walk(numbering, body), element_type::u64}});
    }
  }

  [[gnu::cold]] void fuse_sparse_product(job& host, const node& value, bool turned) {
    host.kind = job_kind::sparse_product;
    host.launcher = value.op.launcher;
    host.sparse = value.op.sparse;
    host.side_by_side = turned;
    const axes over = orient(host.body, nodes_[value.child[0]].at, 1);
    host.body.values.push_back(emit(host.body, value.child[0], over, nullptr));
    for (const node_index array : value.children().subspan(1)) {
      host.arrays.push_back(in_memory(array));
    }
  }

  /// A result that runs down its columns is computed as the transposed product.
  [[gnu::cold]] void fuse_product(job& host, const node& value, bool turned) {
    host.kind = job_kind::product;
    host.method = value.op.method;
    host.batches = value.op.kind == node_kind::batched_product ? value.op.count : 1;
    host.side_by_side = turned;
    const node_index left = value.child[turned ? 1 : 0];
    const node_index right = value.child[turned ? 0 : 1];
    const auto as_seen = [turned](operand factor) {
      factor.at = turned ? factor.at.transposed() : factor.at;
      return factor;
    };
    if (!is_complex(value.op.type)) {
      host.left = as_seen(in_memory(left));
      host.right = as_seen(in_memory(right));
      return;
    }
    const bool in_place = is_stored_along(left, turned);
    host.left =
        as_real(as_seen(in_place ? in_memory(left) : materialize(left, turned, value.op.type)));
    host.right = as_real(with_rotated_rows(right, turned));
  }

  /// A complex product is one real product. The left factor is read as reals, and each row of the
  /// right one is followed by its multiple by i, for the left's imaginary parts to meet.
  [[gnu::cold]] operand with_rotated_rows(node_index factor, bool turned) {
    const node& value = nodes_[factor];
    job own;
    formula& result = own.result;
    result.rows = turned ? value.at.cols : value.at.rows;
    result.cols = turned ? value.at.rows : value.at.cols;
    const operand both = temporary(value.op.type, 2 * result.rows, result.cols, false);
    for (const std::size_t offset : {std::size_t{0}, result.cols}) {
      result.outputs.push_back(
          {both.slot, {offset, result.rows, result.cols, 2 * result.cols, 1}, both.type});
    }
    const term_index row =
        emit(result, factor, turned ? axes::straight().swapped() : axes::straight(), nullptr);
    result.values = {row, add_call(result, spellings::times_i, both.type, {row})};
    plan_.jobs.push_back(std::move(own));
    return both;
  }

  static operand as_real(const operand& complex) {
    const window& at = complex.at;
    return {complex.slot,
            {2 * at.offset, at.rows, 2 * at.cols, 2 * at.down, 1},
            complex.type == element_type::c32 ? element_type::f32 : element_type::f64};
  }

  // Questions about nodes.

  /// The type of a temporary that gives the same result as fusing the node would.
  [[nodiscard]] element_type unrounded_type(node_index index) const {
    return working_type(nodes_[index].op.type);
  }

  [[nodiscard]] bool sums_nothing(const node& value) const {
    return nodes_[value.child[0]].at.empty();
  }

  [[nodiscard, gnu::cold]] bool is_costly(node_index index) const {
    const node& value = nodes_[index];
    const std::span children = value.children();
    return (value.op.kind == node_kind::apply && value.op.applied->costly) ||
           std::any_of(children.begin(), children.end(),
                       [&](node_index child) { return is_costly(child); });
  }

  /// Whether the node is a container whose elements are adjacent down, or across.
  [[nodiscard, gnu::cold]] bool is_stored_along(node_index index, bool down) const {
    const node& value = nodes_[index];
    if (value.op.kind == node_kind::transpose) {
      return is_stored_along(value.child[0], !down);
    }
    return value.op.kind == node_kind::load && (down ? value.at.down : value.at.across) == 1;
  }

  /// The layout in which a node is cheapest to store: that of its first matrix.
  [[nodiscard, gnu::cold]] bool runs_down(node_index index) const {
    const node& value = nodes_[index];
    for (const node_index child : value.children()) {
      if (nodes_[child].op.rank == 2) {
        return runs_down(child) != (value.op.kind == node_kind::transpose);
      }
    }
    return value.at.runs_down();
  }

  /// Sets the largest subtrees apart until the node needs at most `limit` kernel arguments.
  /// \return How many it needs then.
  [[gnu::cold]] std::size_t fit(node_index index, std::size_t limit) {
    const node& value = nodes_[index];
    std::array<std::size_t, most_arguments> needs{};
    std::size_t total = 0;
    for (std::size_t n = 0; n < value.arity; ++n) {
      total += needs[n] = fit(value.child[n], limit);
    }
    while (total > limit) {
      auto* const largest = std::max_element(needs.begin(), needs.end());
      set_apart_[value.child[static_cast<std::size_t>(largest - needs.begin())]] = 1;
      total -= std::exchange(*largest, 1) - 1;
    }
    return std::max<std::size_t>(total, 1);
  }

  const sequence<node>& nodes_;
  std::size_t most_operands_;
  sequence<std::uint8_t> set_apart_;  ///< Nodes that must have a job of their own.
  const tensor* stored_ = nullptr;    ///< While sums are emitted: what the first value goes to.
  plan plan_;
};

}  // namespace perch::detail
