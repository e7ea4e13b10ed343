/// \file
/// Finds the pattern of a product, as `kernels/sparse/multiply.cl` describes.
#pragma once

#include <perch/sparse/assembly.ipp>
#include <perch/sparse/multiply.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace perch::detail {

inline constexpr std::size_t lowest_row_class = 4;
inline constexpr std::size_t local_row_bits = 11;  ///< Of the longest row that fits local memory.

/// Counts the entries of the rows in some classes or, without `sizes`, stores their columns.
inline void collect_rows(const product_plan& plan, const factor_arrays& a, const factor_arrays& b,
                         const std::vector<row_class>& classes,
                         const tensor& sizes = no_indices()) {
  constexpr std::size_t most_slots = std::size_t{1} << 24;
  constexpr std::size_t most_size_bits = 30;
  constexpr std::size_t most_group_bits = 8;
  constexpr std::size_t lane_bits = local_row_bits - most_group_bits;
  const device place(plan.order.device());
  const capabilities& can = context_of(place).link.can;
  for (const row_class& taken : classes) {
    const std::size_t rows = taken.end - taken.first;
    const std::size_t size_bits =
        std::min(taken.bits, std::max(index_bits(b.cols), lowest_row_class));
    if (size_bits > most_size_bits) {
      fail<shape_error>({"a row of this sparse product could have more than ",
                         std::size_t{1} << most_size_bits, " entries"});
    }
    const bool is_local = !can.is_cpu && size_bits <= local_row_bits;
    const sparse_kernels kernels(
        place, is_local ? families::sparse_multiply_local : families::sparse_multiply_global);
    const std::size_t group_bits =
        std::min(exponent(std::bit_floor(kernels.can().group_size)), most_group_bits);
    const std::size_t team_bits = can.is_cpu ? 0 : std::min(taken.bits - lane_bits, group_bits);
    const std::size_t slot_bits = size_bits + 1;
    grid over{divide_up(rows << team_bits, std::size_t{1} << group_bits),
              std::size_t{1} << group_bits};
    tensor tables = no_indices();
    if (!is_local) {
      over = {std::clamp<std::size_t>(most_slots >> slot_bits, 1,
                                      std::min(rows, 8 * can.compute_units)),
              std::size_t{1} << team_bits};
      tables = new_indices(over.groups << slot_bits, place);
    }
    over.scattered_reads = static_cast<double>(rows << taken.bits);
    kernels.run("collect_rows", over, taken.first, taken.end, taken.bits, team_bits, slot_bits,
                plan.order, a.starts, a.columns, b.starts, b.columns, output{tables}, output{sizes},
                plan.starts, output{sizes.data ? no_indices() : plan.columns});
  }
}

class product_planner {
 public:
  product_planner(product_plan& made, const factor_arrays& a, const factor_arrays& b, device place)
      : made_(made),
        a_(a),
        b_(b),
        place_(place),
        can_(context_of(place).link.can),
        sizes_(new_indices(a.rows + 1, place)) {}

  void plan() {
    classify();
    const std::size_t narrow_end = class_starts_[local_row_bits + 1];
    collect_rows(made_, a_, b_, classes_within(0, narrow_end), sizes_);
    const bool may_list = a_.is_whole && b_.is_whole && !can_.is_cpu;
    const std::size_t wide_first = may_list ? list_wide_rows(narrow_end) : a_.rows;
    collect_rows(made_, a_, b_, classes_within(narrow_end, wide_first), sizes_);
    made_.set_starts(sums_before(sizes_), b_.cols);
    collect_rows(made_, a_, b_, classes_within(0, wide_first));
    place_wide_rows(wide_first);
    made_.multiplies = multiplying(wide_first);
    if (!needs_lists_) {
      made_.multiplies_all = wide_first == a_.rows ? made_.multiplies : multiplying(a_.rows);
    }
  }

 private:
  static constexpr std::size_t class_count = 33;

  /// For the rows up to `order[end]`.
  [[nodiscard]] std::shared_ptr<const sparse_multiply_operation> multiplying(
      std::size_t end) const {
    return std::make_shared<const sparse_multiply_operation>(
        classes_within(0, end), divide_up(b_.columns.at.rows, std::max<std::size_t>(b_.rows, 1)));
  }

  void classify() {
    const sparse_kernels kernels(
        place_, can_.is_cpu ? families::sparse_multiply_global : families::sparse_multiply_local);
    const std::size_t nnz = a_.columns.at.rows;
    terms_before_ = new_indices(nnz + 1, place_);
    kernels.for_each("count_terms", nnz, a_.columns, b_.starts, output{terms_before_});
    terms_before_ = sums_before(terms_before_);
    terms_ = new_indices(a_.rows, place_);
    const tensor classes = new_indices(a_.rows, place_);
    kernels.for_each("classify_rows", a_.rows, lowest_row_class, a_.starts, terms_before_,
                     output{terms_}, output{classes});
    grouped_indices grouped = group_by_key(classes, class_count, place_);
    made_.order = std::move(grouped.order);
    class_starts_ = downloaded<std::uint32_t>(grouped.starts);
  }

  /// Of the rows from `order[first]` up to `order[end]`.
  [[nodiscard]] std::vector<row_class> classes_within(std::size_t first, std::size_t end) const {
    std::vector<row_class> found;
    for (std::size_t bits = class_count; bits-- > 0;) {
      const row_class taken{bits, std::max<std::size_t>(first, class_starts_[bits]),
                            std::min<std::size_t>(end, class_starts_[bits + 1])};
      if (taken.first < taken.end) {
        found.push_back(taken);
      }
    }
    return found;
  }

  /// A list is sorted by the whole device, however long a row is. But it takes memory for each
  /// term, so it gets only the longest rows, up to about the size of the operands and the other
  /// rows. A small share of rows that are all alike does not repay that memory.
  /// \return Where the listed rows start in the order.
  std::size_t list_wide_rows(std::size_t narrow_end) {
    constexpr std::size_t slow_row = std::size_t{1} << 15;
    constexpr std::size_t slow_total = std::size_t{1} << 24;
    if (narrow_end == a_.rows) {
      return a_.rows;
    }
    const tensor candidates = part_of(made_.order, narrow_end, a_.rows - narrow_end);
    const std::vector<std::uint32_t> terms = downloaded<std::uint32_t>(
        part_of(indices_at(terms_, made_.order), narrow_end, candidates.at.rows));
    std::size_t total = 0;
    for (const std::uint32_t each : terms) {
      total += each;
    }
    if (terms.back() <= slow_row && total <= slow_total) {
      return a_.rows;
    }
    const std::size_t room = std::min<std::size_t>(
        std::max(b_.columns.at.rows,
                 (a_.columns.at.rows + b_.columns.at.rows + narrow_entries(narrow_end)) / 4 * 3),
        UINT32_MAX - 1);
    std::size_t skipped = 0;
    std::size_t listed = total;
    while (listed > room) {
      listed -= terms[skipped++];
    }
    const std::size_t longest_left = skipped == 0 ? 0 : terms[skipped - 1];
    needs_lists_ = skipped < terms.size() && terms.back() > std::max(slow_row, 2 * longest_left);
    if (!needs_lists_ && listed < total / 5) {
      return a_.rows;
    }
    std::vector<std::uint32_t> term_starts{0};
    for (std::size_t n = skipped; n < terms.size(); ++n) {
      term_starts.push_back(term_starts.back() + terms[n]);
    }
    list_terms(narrow_end + skipped, uploaded(term_starts, place_), listed);
    return narrow_end + skipped;
  }

  [[nodiscard]] std::size_t narrow_entries(std::size_t narrow_end) const {
    const tensor before = sums_before(indices_at(sizes_, made_.order));
    return read_element<std::uint32_t>(part_of(before, narrow_end, 1));
  }

  void list_terms(std::size_t first, const tensor& term_starts, std::size_t count) {
    const std::size_t rows = a_.rows - first;
    const sparse_kernels kernels(place_, families::sparse_multiply_wide);
    const auto list = [&](const tensor& origins, const tensor& keys) {
      kernels.for_each("list_terms", count, origins, rows, term_starts, first, made_.order,
                       terms_before_, a_.starts, a_.columns, b_.starts, b_.columns,
                       index_bits(b_.cols), output{keys}, output{made_.first.positions},
                       output{made_.second.positions});
    };
    tensor keys = new_array<std::uint64_t>(count, place_);
    list(no_indices(), keys);
    assemble_keys(wide_, rows, b_.cols, std::move(keys));
    made_.first.positions = new_indices(count, place_);
    made_.second.positions = new_indices(count, place_);
    list(std::exchange(wide_.first.positions, no_indices()), no_indices());
    if (wide_.run_starts.data) {
      made_.run_starts = wide_.run_starts;
      made_.sums_terms = wide_.first.how;
    }
    kernels.for_each("size_wide_rows", rows, first, made_.order, wide_.starts, output{sizes_});
  }

  void place_wide_rows(std::size_t first) const {
    made_.first.how = made_.second.how = &operations::pick_all;
    if (first != a_.rows) {
      made_.places = new_indices(wide_.nnz, place_);
      for_entries(sparse_kernels(place_, families::sparse_multiply_wide), "place_wide_rows", wide_,
                  first, made_.order, made_.starts, output{made_.columns}, output{made_.places});
    }
  }

  product_plan& made_;
  const factor_arrays& a_;
  const factor_arrays& b_;
  device place_;
  const capabilities& can_;
  tensor sizes_;  ///< The entries of each row.
  tensor terms_before_ = no_indices();
  tensor terms_ = no_indices();  ///< Of each row.
  std::vector<std::uint32_t> class_starts_;
  bool needs_lists_ = false;  ///< Without them, one row would hold up the product.
  sparse_plan wide_;          ///< The listed rows alone.
};

std::shared_ptr<const product_plan> plan_product(const shared_pattern& a, const shared_pattern& b,
                                                 device place) {
  plan_request request(plan_request::kind::product, place);
  const sparse_pattern& left = request.add(a);
  const sparse_pattern& right = request.add(b);
  return request.get<product_plan>([&](product_plan& made) {
    const auto arrays_of = [](const sparse_pattern& factor) {
      return factor_arrays{factor.rows,    factor.cols,  factor.starts,
                           factor.columns, no_indices(), true};
    };
    product_planner(made, arrays_of(left), arrays_of(right), place).plan();
  });
}

std::shared_ptr<const product_plan> plan_product(const factor_arrays& a, const factor_arrays& b,
                                                 device place) {
  const auto made = std::make_shared<product_plan>();
  product_planner(*made, a, b, place).plan();
  made->is_planned = true;
  return made;
}

/// The rows of a plan that lists none of them. It has no columns or tiles yet.
inline std::shared_ptr<product_plan> unlisted_rows(const product_plan& plan) {
  auto made = std::make_shared<product_plan>();
  made->share(plan);
  made->columns = made->tiles = no_indices();
  made->first.how = made->second.how = &operations::pick_all;
  made->multiplies = made->multiplies_all = plan.multiplies_all;
  made->order = plan.order;
  made->is_planned = true;
  return made;
}

std::shared_ptr<const product_plan> without_lists(const std::shared_ptr<const product_plan>& plan) {
  if (!plan->multiplies_all) {
    return nullptr;
  }
  if (plan->multiplies == plan->multiplies_all) {
    return plan;
  }
  const auto made = unlisted_rows(*plan);
  made->columns = plan->columns;
  made->tiles = plan->tiles;
  return made;
}

std::shared_ptr<const product_plan> outline_of(const product_plan& plan) {
  return plan.multiplies_all ? unlisted_rows(plan) : nullptr;
}

std::shared_ptr<const product_plan> filled_in(const product_plan& outline, const factor_arrays& a,
                                              const factor_arrays& b) {
  const auto made = unlisted_rows(outline);
  made->columns = new_indices(outline.nnz, outline.home());
  collect_rows(*made, a, b, made->multiplies->classes());
  return made;
}

}  // namespace perch::detail
