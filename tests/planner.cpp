// The graph and the planner, without a device.
#include "support.hpp"

#include <perch/evaluation/planner.hpp>

namespace test {
TEST_SUITE_BEGIN("planner");

namespace {

namespace detail = perch::detail;
namespace operations = detail::operations;
namespace functions = detail::functions;
using detail::element_type;
using detail::node_index;
using detail::term_kind;

/// A statement over storages that are only addresses, which is all that the planner looks at.
class sketch {
 public:
  detail::statement work;

  detail::tensor container(size_t rows, size_t cols, element_type type = element_type::f32) {
    auto* const address = reinterpret_cast<detail::storage*>(&addresses_.at(used_++));
    const auto rank = static_cast<std::uint8_t>(cols == 1 ? 1 : 2);
    return {
        {std::shared_ptr<void>(), address}, detail::dense_window(rows, cols, false), {type, rank}};
  }

  node_index leaf(size_t rows, size_t cols, element_type type = element_type::f32) {
    return work.add(container(rows, cols, type));
  }

  /// A node of its last operand's type and rank.
  node_index apply(const detail::operation& op, std::initializer_list<node_index> operands) {
    const detail::node last = work[*std::prev(operands.end())];
    return work.add({&op, last.type, last.rank}, operands);
  }

  node_index add(node_index a, node_index b) { return apply(functions::add.real, {a, b}); }
  node_index prod(node_index a, node_index b) { return apply(operations::product<>, {a, b}); }

  detail::plan plan(const detail::tensor& target, node_index root, size_t most_operands = 24) {
    work.assignments = {{&target, root}};
    work.validate();
    work.check_targets();
    return detail::planner::make(work, most_operands);
  }

 private:
  std::array<std::max_align_t, 200> addresses_{};
  size_t used_ = 0;
};

/// The name of each job's operation.
std::string jobs_of(const detail::plan& planned) {
  std::string names;
  for (const detail::job& each : planned.jobs) {
    names += names.empty() ? "" : ", ";
    names += each.fused != nullptr ? each.fused->is.name : "map";
  }
  return names;
}

size_t terms_of(const detail::formula& part, term_kind kind) {
  return static_cast<size_t>(std::ranges::count(part.terms, kind, &detail::term::kind));
}

}  // namespace

TEST_CASE("a graph has each value once") {
  sketch s;
  const detail::tensor x = s.container(5, 1);
  const node_index first = s.add(s.work.add(x), s.work.add(x));
  const node_index y = s.leaf(5, 1);
  CHECK(s.add(s.work.add(x), s.work.add(x)) == first);
  CHECK(s.add(s.work.add(x), y) != first);
  CHECK(s.work.nodes().size() == 4);
}

TEST_CASE("a graph keeps its leaves alive") {
  const auto owner = std::make_shared<std::max_align_t>();
  detail::statement work;
  work.add(detail::tensor({owner, reinterpret_cast<detail::storage*>(owner.get())}, {0, 1, 1}, {}));
  CHECK(owner.use_count() == 2);
}

TEST_CASE("a shared value is computed once, however often the tree would repeat it") {
  sketch s;
  node_index power = s.leaf(5, 1);
  for (int squarings = 0; squarings < 60; ++squarings) {
    power = s.apply(functions::multiply.real, {power, power});
  }
  const detail::plan planned = s.plan(s.container(5, 1), power);
  CHECK(jobs_of(planned) == "map");
  CHECK(planned.jobs.front().result.terms.size() == 62);
}

TEST_CASE("a shared product is fused once, or stored once") {
  sketch s;
  const node_index p = s.prod(s.leaf(4, 4), s.leaf(4, 4));
  CHECK(jobs_of(s.plan(s.container(4, 4), s.add(p, p))) == "prod");
  CHECK(jobs_of(s.plan(s.container(4, 4), s.add(s.prod(p, p), p))) == "prod, prod");

  node_index power = p;
  for (int squarings = 0; squarings < 40; ++squarings) {
    power = s.prod(power, power);
  }
  CHECK(s.plan(s.container(4, 4), power).jobs.size() == 41);
}

TEST_CASE("no kernel gets more arguments than allowed, whatever is shared or transposed") {
  for (const size_t limit : {8U, 24U, 128U}) {
    sketch s;
    node_index total = s.leaf(3, 3);
    for (int n = 0; n < 150; ++n) {
      total = s.add(total, n % 5 == 0 ? s.apply(operations::transpose, {total}) : s.leaf(3, 3));
    }
    const detail::plan planned = s.plan(s.container(3, 3), total, limit);
    CHECK(planned.jobs.size() <= 150);
    for (const detail::job& each : planned.jobs) {
      CHECK(terms_of(each.result, term_kind::load) <= limit);
    }
  }
}

TEST_CASE("types and ranks are checked when the statement runs") {
  const auto refuses = [](auto build, const char* part) {
    sketch s;
    return throws<perch::error>([&] { s.plan(s.container(4, 1), build(s)); }, {part});
  };
  // clang-format off
  CHECK(refuses([](sketch& s) { return s.add(s.leaf(4, 1, element_type::f64), s.leaf(4, 1)); }, "one element type"));
  CHECK(refuses([](sketch& s) { return s.add(s.leaf(4, 4), s.leaf(4, 1)); }, "one rank"));
  CHECK(refuses([](sketch& s) { return s.prod(s.leaf(4, 1), s.leaf(4, 1)); }, "prod needs a matrix"));
  CHECK(refuses([](sketch& s) { return s.prod(s.leaf(4, 4, element_type::f16), s.leaf(4, 1)); }, "element type"));
  CHECK(refuses([](sketch& s) { return s.apply(operations::transpose, {s.leaf(4, 1)}); }, "trans needs a matrix"));
  CHECK(refuses([](sketch& s) { return s.apply(operations::gather, {s.leaf(4, 1), s.leaf(4, 1)}); }, "integer indices"));
  CHECK(refuses([](sketch& s) { return s.leaf(4, 1, element_type::i32); }, "i32 to f32"));
  CHECK(refuses([](sketch& s) { return s.add(7, s.leaf(4, 1)); }, "not in its statement"));
  // clang-format on
}

TEST_CASE("a graph that is too deep is refused as it is built") {
  sketch s;
  node_index value = s.leaf(4, 1);
  for (size_t depth = 1; depth < detail::graph::most_depth; ++depth) {
    value = s.apply(functions::negate.real, {value});
  }
  CHECK(jobs_of(s.plan(s.container(4, 1), value)) == "map");
  CHECK(throws<perch::error>([&] { s.apply(functions::negate.real, {value}); }, {"1000 deep"}));
}

TEST_CASE("only a read that is out of step with the write goes through a temporary") {
  sketch s;
  const detail::tensor x = s.container(8, 1);
  const node_index doubled = s.add(s.work.add(x), s.work.add(x));
  CHECK(jobs_of(s.plan(x, doubled)) == "map");
  CHECK(jobs_of(s.plan(x, s.apply(operations::inclusive_scan, {doubled}))) == "a scan");
  CHECK(jobs_of(s.plan(x, s.apply(operations::reverse, {doubled}))) == "map, map");
  CHECK(jobs_of(s.plan(s.container(8, 1), s.apply(operations::reverse, {doubled}))) == "map");
  CHECK(jobs_of(s.plan(x, s.prod(s.leaf(8, 8), doubled))) == "prod, map");
}

TEST_SUITE_END();
}  // namespace test
