/// \file
/// What a sparse matrix holds: a pattern and values on its device, or else a draft on the host.
#pragma once

#include <perch/sparse/csr_arrays.hpp>
#include <perch/sparse/draft.hpp>
#include <perch/sparse/expression.hpp>
#include <perch/sparse/formats.hpp>
#include <perch/sparse/plans.hpp>
#include <perch/sparse/scopes.hpp>

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace perch::detail {

template <solver_element T, sparse_format Format>
class sparse_storage {
 protected:
  static constexpr bool sliced = Format.layout == sparse_layout::sliced;
  static constexpr bool in_blocks = Format.layout == sparse_layout::blocks;

  sparse_storage() = default;
  explicit sparse_storage(stored_rows<T> rows) : stored_(std::move(rows)) {}

  /// The storage, once the entries that were added one by one have joined it.
  stored_rows<T>& current() const {  // NOLINT(modernize-use-nodiscard)
    const std::lock_guard lock(mutex_);
    if (draft_) {
      const pattern_work at_once;
      stored_ = finished(assemble_and_upload(stored_.pattern->rows, stored_.pattern->cols,
                                             draft_->triplets(), stored_.values.device(),
                                             Format.uploaded_as()));
      draft_.reset();
    }
    return stored_;
  }

  [[nodiscard]] shared_pattern pattern() const {
    const stored_rows<T>& own = current();
    return has_shape() ? own.pattern : std::make_shared<sparse_pattern>();
  }

  /// A recording that fails takes back the values which it gave to a matrix without any.
  [[nodiscard]] bool has_shape() const noexcept {
    return stored_.pattern && ownership_of(stored_.values).has_shape;
  }

  [[nodiscard]] bool has_pattern(const std::shared_ptr<pattern_identity>& identity) const {
    return !draft_ && has_shape() && stored_.pattern->identity == identity;
  }

  [[nodiscard]] bool has_rows(const std::shared_ptr<pattern_identity>& identity) const {
    return has_pattern(identity) ||
           (!draft_ && has_shape() && stored_.pattern->rows_identity == identity);
  }

  [[nodiscard]] shared_pattern row_pattern() const {
    if constexpr (in_blocks) {
      return rows_of_blocks(*pattern());
    } else if constexpr (sliced) {
      return rows_of_slices(*pattern());
    } else {
      return pattern();
    }
  }

  template <vector_operand Entries>
  void store_laid_out(const sparse_expression<Entries>& value, device place) {
    if (has_pattern(value.pattern->identity)) {
      stored_.values = value.entries;
    } else {
      replace({own_pattern(*value.pattern, Format.layout, place), {value.entries, place}});
    }
  }

  /// Lets the same assignment find its plan again.
  void keep_plan(const shared_pattern& plan) const {
    if (plan->can_be_found) {
      stored_.pattern->own_keeper->keep(plan);
    }
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param): most formats return it as it is.
  static stored_rows<T> finished(stored_rows<T> uploaded) {
    if constexpr (in_blocks) {
      const device place = uploaded.values.device();
      const shared_plan plan = plan_blocks(uploaded.pattern, Format.block_size, place);
      return {own_pattern(*plan, Format.layout, place),
              {entries_at(uploaded.values, plan->first), place}};
    } else {
      return uploaded;
    }
  }

  void replace(stored_rows<T> fresh) {
    if (has_shape()) {
      before_new_pattern(tensor_of(stored_.values));
    }
    stored_ = std::move(fresh);
    draft_.reset();
  }

  void exchange(sparse_storage& other) noexcept {
    stored_.pattern.swap(other.stored_.pattern);
    stored_.values.swap(other.stored_.values);
    draft_.swap(other.draft_);
  }

  [[nodiscard]] stored_rows<T> shared_storage() const {
    return {stored_.pattern, as_vector<T>(tensor_of(stored_.values))};
  }

  [[nodiscard]] std::vector<tensor> arrays() const {
    std::vector<tensor> all{tensor_of(current().values)};
    if (const shared_pattern own = pattern(); own->nnz != 0) {
      all.insert(all.end(), {own->starts, own->columns, sliced ? own->starts : own->tiles});
    }
    return all;
  }

  // Threads that only read the matrix may all find a draft, which the first of them uploads.
  mutable std::mutex mutex_;
  mutable stored_rows<T> stored_;
  mutable std::shared_ptr<sparse_draft<T>> draft_;  ///< If there is one, `stored_` is out of date.
};

}  // namespace perch::detail
