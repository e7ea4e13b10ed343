/// \file
/// The plans that merge, thin out or expand patterns.
#pragma once

#include <perch/evaluation/indices.hpp>
#include <perch/generators.hpp>
#include <perch/reductions.hpp>
#include <perch/sparse/plan_cache.ipp>

#include <algorithm>
#include <utility>

namespace perch::detail {

/// The elements of a vector of integers, which are checked against `bound`, as indices on `place`.
inline tensor checked_indices(const tensor& list, std::size_t bound, device place) {
  statement work;
  const node_index given = work.add(list);
  check_line_indices(work, given, bound);
  work.add({&functions::convert, element_type::u32, 1}, {given});
  return evaluate_new(work, &context_of(place), false);
}

/// The running sums of a mark for each entry of `a`, which a kernel of `merge.cl` sets.
template <class... Arguments>
tensor marks_before(const sparse_pattern& a, device place, std::string_view kernel,
                    const Arguments&... arguments) {
  const tensor marks = new_indices(a.nnz + 1, place);
  for_entries(sparse_kernels(place, families::sparse_merge), kernel, a, arguments...,
              output{marks});
  return sums_before(marks);
}

/// Gives `made` the starts of the marked entries of `a`, and of all those of `others`.
inline void start_marked(sparse_pattern& made, const sparse_pattern& a, const tensor& before,
                         const tensor& others, std::size_t cols) {
  const device place(before.device());
  const tensor starts = new_indices(a.rows + 1, place);
  sparse_kernels(place, families::sparse_merge)
      .for_each("start_marked", a.rows + 1, a.cols, a.starts, before, others, output{starts});
  made.set_starts(starts, cols);
}

/// Gives `made` the marked entries of `a`, which lie in the columns `kept`, and their `origins`.
inline void keep_marked(sparse_pattern& made, const sparse_pattern& a, const tensor& before,
                        const slice& kept) {
  const device place(before.device());
  start_marked(made, a, before, no_indices(), kept.size());
  made.origins = new_indices(made.nnz, place);
  sparse_kernels(place, families::sparse_merge)
      .for_each("keep_marked", a.nnz, a.cols, a.columns, before, kept.start(),
                kept.size() > 1 ? kept.stride() : 1, output{made.columns}, output{made.origins});
}

inline void keep_band(sparse_pattern& made, const sparse_pattern& a, std::ptrdiff_t lowest,
                      std::ptrdiff_t highest, const slice& kept, device place) {
  keep_marked(made, a,
              marks_before(a, place, "mark_band", static_cast<std::size_t>(lowest),
                           static_cast<std::size_t>(highest), kept.start(),
                           kept.size() > 1 ? kept.stride() : 1, kept.size()),
              kept);
}

inline entry_map taken_origins(sparse_pattern& made) {
  return {&operations::pick_all, std::exchange(made.origins, no_indices())};
}

/// Where `operand` has each entry of `made`. One of the two has all the entries of the other.
inline entry_map located(const sparse_pattern& made, const sparse_pattern& operand, device place) {
  if (made.nnz == operand.nnz) {
    return {};
  }
  const tensor found = new_indices(made.nnz, place);
  for_entries(sparse_kernels(place, families::sparse_merge), "locate_entries", made, operand.starts,
              operand.columns, output{found});
  return {made.nnz < operand.nnz ? &operations::pick_all : &operations::pick_some, found};
}

inline void merge_into(sparse_plan& made, const sparse_pattern& a, const sparse_pattern& b,
                       device place) {
  const tensor before = marks_before(b, place, "mark_shared", a.starts, a.columns, std::size_t{0});
  start_marked(made, b, before, a.starts, a.cols);
  // With the identity of an operand, `A += B` leaves the pattern of A alone.
  if (made.nnz == a.nnz || made.nnz == b.nnz) {
    made.share(made.nnz == a.nnz ? a : b);
    made.first = located(made, a, place);
    made.second = located(made, b, place);
    return;
  }
  made.first = {&operations::pick_some, new_indices(made.nnz, place)};
  made.second = {&operations::pick_some, new_indices(made.nnz, place)};
  const sparse_kernels kernels(place, families::sparse_merge);
  for_entries(kernels, "place_in_union", a, b.starts, b.columns, before, std::size_t{1},
              output{made.columns}, output{made.first.positions}, output{made.second.positions});
  for_entries(kernels, "place_in_union", b, a.starts, a.columns, before, std::size_t{0},
              output{made.columns}, output{made.second.positions}, output{made.first.positions});
}

shared_plan plan_union(const shared_pattern& a, const shared_pattern& b, device place) {
  plan_request request(plan_request::kind::merged, place);
  const sparse_pattern& left = request.add(a);
  const sparse_pattern& right = request.add(b);
  return request.get([&](sparse_plan& made) {
    if (left.identity == right.identity) {
      made.share(left);
    } else {
      merge_into(made, left, right, place);
    }
  });
}

shared_plan plan_intersection(const shared_pattern& a, const shared_pattern& b, device place) {
  plan_request request(plan_request::kind::shared, place);
  const sparse_pattern& left = request.add(a);
  const sparse_pattern& right = request.add(b);
  return request.get([&](sparse_plan& made) {
    if (left.identity == right.identity) {
      made.share(left);
      return;
    }
    keep_marked(
        made, left,
        marks_before(left, place, "mark_shared", right.starts, right.columns, std::size_t{1}),
        range(0, left.cols));
    made.first = taken_origins(made);
    if (made.nnz == left.nnz) {
      made.share(left);
      made.first = {};
    }
    made.second = located(made, right, place);
  });
}

std::size_t kronecker_extent(std::size_t first, std::size_t second) {
  check_fits<std::uint32_t>(std::max(first, second), "rows or columns of a factor");
  check_fits<std::uint32_t>(first * second, "rows or columns of a Kronecker product");
  return first * second;
}

inline void kronecker_into(sparse_plan& made, const sparse_pattern& a, const sparse_pattern& b,
                           device place) {
  check_fits<std::uint32_t>(a.nnz * b.nnz, "entries of a Kronecker product");
  const sparse_kernels kernels(place, families::sparse_expand);
  const std::size_t rows = a.rows * b.rows;
  const tensor starts =
      rows == 0 ? uploaded(std::vector<std::uint32_t>{0}, place) : new_indices(rows + 1, place);
  kernels.for_each("start_kronecker", rows == 0 ? 0 : rows + 1, b.rows, b.cols, a.starts, b.starts,
                   output{starts});
  made.set_starts(starts, a.cols * b.cols);
  made.first = {&operations::pick_all, new_indices(made.nnz, place)};
  made.second = {&operations::pick_all, new_indices(made.nnz, place)};
  for_entries(kernels, "fill_kronecker", made, b.rows, b.cols, a.starts, b.starts, a.columns,
              b.columns, output{made.columns}, output{made.first.positions},
              output{made.second.positions});
}

shared_plan plan_kronecker(const shared_pattern& a, const shared_pattern& b, device place) {
  plan_request request(plan_request::kind::kronecker, place);
  const sparse_pattern& left = request.add(a);
  const sparse_pattern& right = request.add(b);
  return request.get([&](sparse_plan& made) { kronecker_into(made, left, right, place); });
}

shared_plan plan_entry_rows(const shared_pattern& a, device place) {
  plan_request request(plan_request::kind::entry_rows, place);
  const sparse_pattern& own = request.add(a);
  return request.get([&](sparse_plan& made) {
    made.share(own);
    made.first = {&operations::pick_all, new_indices(own.nnz, place)};
    sparse_kernels(place, families::sparse_pattern)
        .for_each("find_rows", own.nnz, no_indices(), own.rows, own.starts,
                  output{made.first.positions});
  });
}

shared_plan plan_band(const shared_pattern& a, std::ptrdiff_t lowest, std::ptrdiff_t highest,
                      device place) {
  plan_request request(plan_request::kind::band, place);
  const sparse_pattern& whole = request.add(a);
  request.add({static_cast<std::size_t>(lowest), static_cast<std::size_t>(highest)});
  return request.get([&](sparse_plan& made) {
    keep_band(made, whole, lowest, highest, range(0, whole.cols), place);
    made.first = taken_origins(made);
  });
}

/// Gives `made` some rows of `a`, and their `origins`.
inline void take_rows(sparse_pattern& made, const sparse_pattern& a, const line_choice& rows,
                      device place) {
  check_fits<std::uint32_t>(rows.size(), "rows or columns");
  const sparse_kernels kernels(place, families::sparse_expand);
  const tensor chosen = rows.list ? checked_indices(*rows.list, a.rows, place) : no_indices();
  const tensor lengths = new_indices(rows.size() + 1, place);
  kernels.for_each("measure_rows", rows.size(), chosen, rows.lines.start(), rows.lines.stride(),
                   a.starts, output{lengths});
  made.set_starts(sums_before(lengths), a.cols);
  made.origins = new_indices(made.nnz, place);
  for_entries(kernels, "copy_rows", made, chosen, rows.lines.start(), rows.lines.stride(), a.starts,
              a.columns, output{made.columns}, output{made.origins});
}

/// Columns from a list are the rows of a transpose, which keeps those of each row in order.
inline void take_columns(sparse_pattern& made, const sparse_pattern& a, const line_choice& cols,
                         device place) {
  if (!cols.list) {
    keep_band(made, a, PTRDIFF_MIN, PTRDIFF_MAX, cols.lines, place);
    return;
  }
  sparse_pattern chosen;
  {
    sparse_pattern turned;
    transpose_into(turned, a, place);
    take_rows(chosen, turned, cols, place);
    chosen.origins = indices_at(turned.origins, chosen.origins);
  }
  transpose_into(made, chosen, place);
  made.origins = indices_at(chosen.origins, made.origins);
}

shared_plan plan_part(const shared_pattern& a, const line_choice& rows, const line_choice& cols,
                      device place) {
  plan_request request(plan_request::kind::part, place);
  const sparse_pattern& whole = request.add(a);
  for (const line_choice* choice : {&rows, &cols}) {
    request.add(choice->list);
    request.add({choice->lines.start(), choice->lines.stride(), choice->lines.size()});
  }
  return request.get([&](sparse_plan& made) {
    if (!cols.list && cols.size() == whole.cols) {
      take_rows(made, whole, rows, place);
    } else {
      sparse_pattern some_rows;
      take_rows(some_rows, whole, rows, place);
      take_columns(made, some_rows, cols, place);
      made.origins = indices_at(some_rows.origins, made.origins);
    }
    made.first = taken_origins(made);
  });
}

shared_plan plan_diagonal(std::size_t rows, std::size_t cols, std::ptrdiff_t k, device place) {
  check_fits<std::uint32_t>(std::max(rows, cols), "rows or columns of a sparse diagonal");
  plan_request request(plan_request::kind::diagonal, place);
  request.add({rows, cols, static_cast<std::size_t>(k)});
  return request.get([&](sparse_plan& made) {
    const auto [first_row, first_column] = diagonal_start(k);
    const std::size_t length = std::min(rows - first_row, cols - first_column);
    const tensor starts = new_indices(rows + 1, place);
    const tensor columns = new_indices(length, place);
    sparse_kernels(place, families::sparse_expand)
        .for_each("lay_diagonal", rows + 1, first_row, first_column, length, output{starts},
                  output{columns});
    made.set_starts(starts, cols);
    made.columns = columns;
  });
}

shared_plan plan_nonzeros(const shared_pattern& a, statement work, device place) {
  const unfused plain;
  const node_index condition = work.root();
  work.validate();
  const node value = definite(work[condition]);
  sparse_pattern elements;
  elements.rows = a ? a->rows : value.at.rows;
  elements.cols = a ? a->cols : value.at.cols;
  elements.nnz = value.at.size();
  check_fits<std::uint32_t>(std::max({elements.rows, elements.cols, elements.nnz}),
                            "elements to look through");
  if (a && a->starts.data) {
    a->require_narrow("dropping entries");
    elements.starts = a->starts;
    elements.columns = a->columns;
  }
  const tensor marks = new_indices(elements.nnz + 1, place);
  const tensor shaped(marks.data, dense_window(value.at.rows, value.at.cols, false),
                      {element_type::u32, value.rank});
  work.add({&functions::is_nonzero.of(value.type), element_type::u32, value.rank}, {condition});
  assign_elements(shaped, work);

  const auto made = std::make_shared<sparse_plan>();
  keep_marked(*made, elements, sums_before(marks), range(0, elements.cols));
  made->first = taken_origins(*made);
  made->is_planned = true;
  return made;
}

}  // namespace perch::detail
