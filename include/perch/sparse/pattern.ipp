/// \file
/// The bodies of `pattern.hpp`, `operand.hpp` and `device_arrays.hpp`.
#pragma once

#include <perch/backend/operations/scan/operation.hpp>
#include <perch/backend/operations/sparse/routines.hpp>
#include <perch/backend/operations/sparse/tiles.hpp>
#include <perch/order/keys.hpp>
#include <perch/sparse/operand.hpp>
#include <perch/sparse/pattern.hpp>
#include <perch/sparse/scopes.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace perch::detail {

device_context* device_of_arrays(const statement& work) {
  const bool has_array = work.any([](const node& each) {
    return each.rank > 0 && (each.source != nullptr || each.op->as_procedure() != nullptr);
  });
  return has_array ? &work.leftmost_device() : nullptr;
}

tensor sums_before(const tensor& counts) {
  statement work;
  work.add({&operations::exclusive_scan, counts.type.element, 1}, {work.add(counts)});
  return evaluate_new(work, &counts.device(), false);
}

void scatter_node(statement& work, node_index values, node_index positions, const tensor& target) {
  const index_check trust = [](const statement&, node_index, std::size_t) {};
  work.assignments.push_back(
      {.target = &target, .root = values, .indices = positions, .checks_indices = trust});
  evaluate(work);
}

/// `indices[positions[k]]` for each k, on the device of the positions.
inline tensor indices_at(const tensor& indices, const tensor& positions) {
  const device place(positions.device());
  tensor found = new_indices(positions.at.rows, place);
  sparse_kernels(place, families::sparse_pattern)
      .for_each("pick_indices", positions.at.rows, indices, positions, output{found});
  return found;
}

void sparse_pattern::require_narrow(const char* purpose) const {
  if (is_wide()) {
    fail<shape_error>({purpose, " needs indices of 32 bits, which a ", rows, "x", cols,
                       " matrix of ", nnz, " entries exceeds"});
  }
}

void sparse_pattern::migrate(device place) const {
  for (const tensor* array : {&starts, &columns, &tiles, &entry_rows, &origins}) {
    if (array->data) {
      array->data->migrate(context_of(place));
    }
  }
  for (const derived_pattern* derived : {&transposed, &by_rows}) {
    if (const shared_pattern made = derived->if_made()) {
      made->migrate(place);
    }
  }
}

void sparse_pattern::share(const sparse_pattern& other) {
  static_cast<sparse_shape&>(*this) = other;
  nnz = other.nnz;
  format = other.format;
  starts = other.starts;
  columns = other.columns;
  tiles = other.tiles;
  identity = other.identity;
  rows_identity = other.rows_identity;
  is_unclaimed = false;
}

[[noreturn]] inline void refuse_wrapped_starts() {
  fail<shape_error>({"the entries of this sparse matrix are too many for indices of 32 bits"});
}

template <sparse_index Index>
void cut_on_host(sparse_pattern& a, const std::vector<Index>& starts) {
  const row_tiles<Index> cut(starts);
  a.pieces = cut.pieces;
  a.longest_row = cut.longest_row;
  a.nnz = starts.back();
  a.tiles = uploaded(cut.packed, a.home());
}

/// Only a few numbers for each chunk of rows pass through the host.
inline void cut_on_device(sparse_pattern& a, const sparse_kernels& kernels) {
  using limits = row_tiles<std::uint32_t>;
  constexpr std::size_t chunk_rows = 8 * limits::most_rows;
  constexpr std::size_t kinds = 3;
  constexpr std::size_t group = 32;
  const std::size_t chunks = divide_up(a.rows, chunk_rows);
  const tensor tallies = new_indices(4 * chunks + 1, a.home());
  const auto cut = [&] {
    kernels.run("cut_tiles", {divide_up(chunks, group), group}, chunks, chunk_rows, a.rows,
                limits::most_rows, limits::most_entries, limits::piece_entries, limits::short_row,
                a.starts, output{tallies}, output{a.tiles});
  };
  cut();
  std::vector<std::uint32_t> counts = downloaded<std::uint32_t>(tallies);
  a.nnz = counts.back();
  for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
    a.longest_row = std::max<std::size_t>(a.longest_row, counts[4 * chunk + kinds]);
  }
  if (a.longest_row == UINT32_MAX) {
    refuse_wrapped_starts();
  }
  std::uint32_t total = 0;
  for (std::size_t kind = 0; kind < kinds; ++kind) {
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      total += std::exchange(counts[4 * chunk + kind], total);
    }
    a.pieces = kind == 0 ? total : a.pieces;
  }
  copy_from_host(counts.data(), tallies);
  a.tiles = new_indices(4 * std::size_t{total}, a.home());
  cut();
}

void sparse_pattern::set_starts(tensor row_starts, std::size_t column_count) {
  constexpr std::size_t most_rows_for_host = 1 << 14;
  starts = std::move(row_starts);
  rows = starts.at.rows - 1;
  cols = column_count;
  is_unclaimed = true;
  const sparse_kernels kernels(home(), families::sparse_pattern);
  if (kernels.can().is_cpu || rows <= most_rows_for_host) {
    const std::vector<std::uint32_t> on_host = downloaded<std::uint32_t>(starts);
    if (!std::is_sorted(on_host.begin(), on_host.end())) {
      refuse_wrapped_starts();
    }
    cut_on_host(*this, on_host);
  } else {
    cut_on_device(*this, kernels);
  }
  check_fits<std::uint32_t>(nnz, "entries");
  columns = new_indices(nnz, home());
}

template <sparse_index Index>
std::shared_ptr<sparse_pattern> upload_pattern(std::size_t cols, const std::vector<Index>& starts,
                                               const std::vector<Index>& columns, device place) {
  auto made = std::make_shared<sparse_pattern>();
  made->rows = starts.size() - 1;
  made->cols = cols;
  made->starts = uploaded(starts, place);
  made->columns = uploaded(columns, place);
  cut_on_host(*made, starts);
  return made;
}

shared_pattern completed(std::shared_ptr<sparse_pattern> pattern, sparse_layout layout) {
  pattern->format.layout = layout;
  if (layout == sparse_layout::coordinate) {
    pattern->require_narrow("a coordinate_matrix");
    pattern->entry_rows = rows_of_entries(*pattern);
  }
  return pattern;
}

shared_pattern own_pattern(const sparse_pattern& from, sparse_layout layout, device place) {
  const pattern_work at_once;
  auto made = std::make_shared<sparse_pattern>();
  made->share(from);
  if (!from.is_planned || from.home() != place || !from.is_unclaimed.exchange(false)) {
    for (tensor* array : {&made->starts, &made->columns, &made->tiles}) {
      tensor copied = allocate_tensor(context_of(place), array->type, array->at.rows, 1);
      copy_elements(*array, copied);
      *array = std::move(copied);
    }
  }
  return completed(std::move(made), layout);
}

shared_pattern bare_pattern(const sparse_pattern& a) {
  const auto made = std::make_shared<sparse_pattern>();
  made->share(a);
  return made;
}

shared_pattern unplanned(const shared_pattern& a) { return a->is_planned ? bare_pattern(*a) : a; }

tensor rows_of_entries(const sparse_pattern& a, const tensor& positions) {
  const device place = positions.data ? device(positions.device()) : a.home();
  tensor found = new_indices(a.nnz, place);
  sparse_kernels(place, families::sparse_pattern)
      .for_each("find_rows", a.nnz, positions, a.rows, a.starts, output{found});
  return found;
}

/// A sort that needs no program of its own, for keys too few to repay the builds of `sort_keys`.
inline sorted_keys sort_in_chunks(tensor keys, std::size_t bits, device place) {
  const std::size_t size = keys.at.rows;
  const sparse_kernels sort(place, families::sparse_pattern);
  const std::size_t chunks = divide_up(size, sort.can().is_cpu ? 1 << 16 : 1 << 8);
  const grid over = grid_for(chunks, sort.can(), 1);
  tensor order = no_indices();
  for (std::size_t shift = 0; shift < bits; shift += 8) {
    const tensor counts = new_indices(256 * chunks, place);
    sort.run("count_digits", over, chunks, size, shift, keys, output{counts});
    tensor new_keys = new_indices(size, place);
    tensor new_order = new_indices(size, place);
    sort.run("place_digits", over, chunks, size, shift, keys, order, sums_before(counts),
             output{new_keys}, output{new_order});
    keys = std::move(new_keys);
    order = std::move(new_order);
  }
  return {std::move(keys), std::move(order)};
}

grouped_indices group_by_key(tensor keys, std::size_t bound, device place) {
  const std::size_t size = keys.at.rows;
  const std::size_t bits = exponent(std::bit_ceil(std::max<std::size_t>(bound, 2)));
  const sparse_kernels kernels(place, families::sparse_pattern);
  const bool is_large = !kernels.can().is_cpu && size >= 1 << 20 && device(keys.device()) == place;
  sorted_keys sorted =
      is_large ? sort_keys(keys, bits) : sort_in_chunks(std::move(keys), bits, place);
  tensor starts = new_indices(bound + 1, place);
  kernels.for_each("find_starts", bound + 1, size, sorted.keys, output{starts});
  return {std::move(starts), std::move(sorted.positions)};
}

inline void transpose_into(sparse_pattern& made, const sparse_pattern& a, device place) {
  grouped_indices by_column = group_by_key(a.columns, a.cols, place);
  made.set_starts(std::move(by_column.starts), a.rows);
  made.origins = std::move(by_column.order);
  sparse_kernels(place, families::sparse_pattern)
      .for_each("find_rows", a.nnz, made.origins, a.rows, a.starts, output{made.columns});
}

shared_pattern transposed_pattern(const shared_pattern& a) {
  a->require_narrow("a transpose");
  const shared_pattern turned = a->transposed.get([&] {
    const pattern_work at_once;
    auto made = std::make_shared<sparse_pattern>();
    if (a->starts.data) {
      transpose_into(*made, *a, a->home());
    }
    made->is_planned = a->is_planned;
    made->can_be_found = a->can_be_found;
    made->is_large = a->is_large;
    made->keeper = a->is_planned ? a->keeper : made->keeper;
    return made;
  });
  // A plan is found again only for as long as something holds it.
  return a->is_planned ? shared_pattern(a, turned.get()) : turned;
}

tensor diagonal_positions(const sparse_pattern& a) {
  a.require_narrow("a diagonal");
  const std::size_t size = std::min(a.rows, a.cols);
  tensor found = new_indices(size, a.home());
  sparse_kernels(a.home(), families::sparse_pattern)
      .for_each("find_diagonal", size, a.starts, a.columns, output{found});
  return found;
}

std::optional<std::size_t> position_of(const sparse_pattern& a, std::size_t i, std::size_t j) {
  constexpr std::size_t most_at_once = 1024;
  const auto read = [](const tensor& array, std::size_t first, std::size_t count) {
    return downloaded_indices<std::uint64_t>(part_of(array, first, count));
  };
  const std::vector<std::uint64_t> ends = read(a.starts, i, 2);
  std::size_t first = ends[0];
  std::size_t end = ends[1];
  while (end - first > most_at_once) {
    const std::size_t middle = first + (end - first) / 2;
    (read(a.columns, middle, 1).front() <= j ? first : end) = middle;
  }
  const std::vector<std::uint64_t> columns = read(a.columns, first, end - first);
  const auto found = std::find(columns.begin(), columns.end(), j);
  if (found == columns.end()) {
    return std::nullopt;
  }
  const std::size_t k = first + static_cast<std::size_t>(found - columns.begin());
  return a.origins.data ? read(a.origins, k, 1).front() : k;
}

#ifdef PERCH_SEPARATE_COMPILATION
template std::shared_ptr<sparse_pattern> upload_pattern(std::size_t,
                                                        const std::vector<std::uint32_t>&,
                                                        const std::vector<std::uint32_t>&, device);
#endif

}  // namespace perch::detail
