/// \file
/// The base of the sparse matrices: construction, assignment, migration and single entries.
#pragma once

#include <perch/algorithms.hpp>
#include <perch/copy.hpp>
#include <perch/sparse/csr_arrays.hpp>
#include <perch/sparse/dense.hpp>
#include <perch/sparse/draft.hpp>
#include <perch/sparse/expression.hpp>
#include <perch/sparse/formats.hpp>
#include <perch/sparse/plans.hpp>
#include <perch/sparse/scopes.hpp>
#include <perch/view.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace perch {

/// A `compressed_matrix`, `coordinate_matrix`, `sliced_ell_matrix` or `block_compressed_matrix`.
template <class M>
concept sparse_matrix =
    sparse_operand<M> && requires { typename std::remove_cvref_t<M>::perch_sparse_matrix; };

namespace detail {

/// What can be assigned to a sparse matrix.
template <class X>
concept sparse_source = sparse_operand<X> || matrix_operand<X>;

template <solver_element T, sparse_format Format>
class sparse_container {
  static constexpr bool sliced = Format.layout == sparse_layout::sliced;
  static constexpr bool in_blocks = Format.layout == sparse_layout::blocks;

 public:
  using perch_sparse_operand = void;
  using perch_sparse_matrix = void;
  using value_type = T;
  using size_type = std::size_t;

  /// One entry. Each read or write waits, until one adds an entry. From then on they all work on
  /// a copy on the host, which the next other use of the matrix uploads.
  class reference {
   public:
    using perch_element = T;

    /// \cond
    reference(sparse_container& whole, size_type i, size_type j) : whole_(whole), i_(i), j_(j) {}
    /// \endcond
    reference(const reference&) = default;
    ~reference() = default;

    operator T() const { return std::as_const(whole_)(i_, j_); }

    reference& operator=(T value) {
      whole_.set_entry(i_, j_, value);
      return *this;
    }

    reference& operator=(const reference& other) {  // NOLINT(*-self-assignment)
      *this = static_cast<T>(other);
      return *this;
    }

    reference& operator+=(T value) { return *this = static_cast<T>(*this) + value; }
    reference& operator-=(T value) { return *this = static_cast<T>(*this) - value; }
    reference& operator*=(T value) { return *this = static_cast<T>(*this) * value; }
    reference& operator/=(T value) { return *this = static_cast<T>(*this) / value; }

   private:
    sparse_container& whole_;
    size_type i_;
    size_type j_;
  };

  /// Unbound: takes the shape of what is first assigned, and the device of its leftmost matrix.
  sparse_container() = default;

  /// On `place`, with the shape of what is first assigned.
  explicit sparse_container(perch::device place) : stored_{nullptr, vector<T>(place)} {}

  /// A matrix with no entries.
  sparse_container(size_type rows, size_type cols, perch::device place = default_device())
      : sparse_container(rows, cols, std::vector<triplet<T>>(), place) {}

  /// The same. As in ViennaCL it takes a number of entries to come, but has no use for it.
  sparse_container(size_type rows, size_type cols, size_type /*nnz*/,
                   perch::device place = default_device())
      : sparse_container(rows, cols, place) {}

  /// From entries in any order. Those at one position are summed.
  sparse_container(size_type rows, size_type cols, const std::vector<triplet<T>>& entries,
                   perch::device place = default_device())
      : stored_(finished(assemble_and_upload(rows, cols, entries, place, Format.uploaded_as()))) {}

  /// From compressed rows. Columns may be in any order, and those that repeat are summed.
  /// \throws shape_error if the arrays describe no matrix.
  template <sparse_index Index>
  explicit sparse_container(const csr_arrays<T, Index>& host,
                            perch::device place = default_device())
      : stored_(finished(check_and_upload(host, place, Format.uploaded_as()))) {}

  /// The value of a sparse expression or another kind of matrix, on its device.
  template <sparse_operand X>
  sparse_container(const X& source) : sparse_container(source, source.device()) {}

  /// The value of `source`, on `place`.
  template <sparse_operand X>
  sparse_container(const X& source, perch::device place) {
    store(rows_on(source, place), place);
  }

  /// The elements of a dense matrix that are not zero, on its device. It waits.
  template <matrix_operand X>
  explicit sparse_container(const X& dense) : sparse_container(dense, home_of(dense)) {}

  /// The same on `place`.
  template <matrix_operand X>
  sparse_container(const X& dense, perch::device place) {
    store(nonzeros_of(dense, place), place);
  }

  /// A deep copy, on the device of `other`.
  sparse_container(const sparse_container& other) { *this = other; }

  /// Takes the storage, shape and device of `other`, and leaves it unbound.
  sparse_container(sparse_container&& other) noexcept {
    if (may_move_from(tensor_of(other.stored_.values))) {
      exchange(other);
    } else {
      // The recording will fail, and must lose nothing.
      stored_ = other.shared_storage();
      draft_ = other.draft_;
    }
  }

  /// Takes the entries and shape of `other`, and keeps its own device.
  sparse_container& operator=(const sparse_container& other) {
    if (this == &other) {
      return *this;
    }
    // NOLINTNEXTLINE(bugprone-copy-constructor-mutates-argument): it only applies pending writes.
    const stored_rows<T>& from = other.current();
    if (!other.has_shape()) {
      const bool is_bound = tensor_of(stored_.values).data || tensor_of(from.values).data;
      replace({nullptr, is_bound ? vector<T>(device_beside(other)) : vector<T>()});
    } else if (has_pattern(from.pattern->identity)) {
      stored_.values = from.values;
    } else {
      const perch::device place = device_beside(other);
      replace({own_pattern(*from.pattern, Format.layout, place), {from.values, place}});
    }
    return *this;
  }

  sparse_container& operator=(sparse_container&& other) noexcept {
    if (this != &other && may_move_into(has_shape()) &&
        may_move_from(tensor_of(other.stored_.values))) {
      if (has_shape()) {
        retire(tensor_of(stored_.values));
      }
      sparse_container(std::move(other)).exchange(*this);
    }
    return *this;
  }

  ~sparse_container() = default;

  [[nodiscard]] size_type size1() const noexcept {
    const std::lock_guard lock(mutex_);
    return has_shape() ? stored_.pattern->rows : 0;
  }

  [[nodiscard]] size_type size2() const noexcept {
    const std::lock_guard lock(mutex_);
    return has_shape() ? stored_.pattern->cols : 0;
  }

  /// The number of stored entries, zero or not. In blocks, those added one by one count alone until
  /// the matrix is next used.
  [[nodiscard]] size_type nnz() const noexcept {
    const std::lock_guard lock(mutex_);
    if (draft_) {
      return draft_->nnz();
    }
    return has_shape() ? stored_.pattern->nnz : 0;
  }

  /// The owner. For an unbound matrix, the default device.
  [[nodiscard]] perch::device device() const {
    const std::lock_guard lock(mutex_);
    return stored_.values.device();
  }

  /// Makes `place` the owner. Expressions follow.
  void migrate(perch::device place) {
    current().values.migrate(place);
    if (has_shape()) {
      stored_.pattern->migrate(place);
    }
  }

  /// Whether `place` holds all that a product reads: as the owner, or in replicas.
  [[nodiscard]] bool resident_on(perch::device place) const {
    const std::vector<tensor> all = arrays();
    return std::all_of(all.begin(), all.end(),
                       [&](const tensor& array) { return is_resident(array, context_of(place)); });
  }

  /// Starts making replicas on `place`.
  completion prefetch(perch::device place) const {  // NOLINT(modernize-use-nodiscard)
    std::vector<completion> parts;
    for (const tensor& array : arrays()) {
      parts.push_back(start_prefetch(array, context_of(place)));
    }
    return after_all(std::move(parts), context_of(place));
  }

  /// Replaces the values and keeps the pattern. They are given row by row, as in `csr_arrays`.
  template <vector_operand X>
  void set_values(const X& values) {
    if constexpr (Format.is_by_rows()) {
      project(current().values, range(0, pattern()->nnz)) = values;
    } else {
      scatter_unchecked(as_argument<T>(values), as_operand(row_pattern()->origins),
                        tensor_of(current().values));
    }
  }

  template <host_range_of<T> Host>
  void set_values(const Host& values) {
    if constexpr (Format.is_by_rows()) {
      copy(values, project(current().values, range(0, pattern()->nnz)));
    } else {
      vector<T> in_order(device());
      copy(values, in_order);
      set_values(in_order);
    }
  }

  /// Removes every entry.
  void clear() { resize(size1(), size2(), false); }

  /// Keeps the entries that still fit if `preserve` is set, and else none.
  void resize(size_type rows, size_type cols, bool preserve = true) {
    std::vector<triplet<T>> kept = preserve ? triplets() : std::vector<triplet<T>>();
    std::erase_if(kept,
                  [&](const auto& entry) { return entry.row >= rows || entry.column >= cols; });
    *this = sparse_container(rows, cols, kept, device());
  }

  /// The entries on the host, row by row.
  [[nodiscard]] std::vector<triplet<T>> triplets() const {
    return sparse_draft<T>(download_rows<std::uint64_t>(*this)).triplets();
  }

  /// Zero where no entry is stored.
  T operator()(size_type i, size_type j) const {
    check_entry(i, j, size1(), size2());
    const unfused plain;
    if (const std::lock_guard lock(mutex_); draft_) {
      return draft_->get(i, j);
    }
    const std::optional<size_type> position = position_of(*row_pattern(), i, j);
    return position ? std::as_const(stored_.values)(*position) : T();
  }

  reference operator()(size_type i, size_type j) { return {*this, i, j}; }

  /// Exchanges storage, shape and device. No entry moves.
  void swap(sparse_container& other) noexcept {
    if (may_move_into(has_shape() || other.has_shape())) {
      exchange(other);
    }
  }

  /// \cond
  friend auto by_rows(const sparse_container& self) {
    const shared_pattern rows = self.row_pattern();
    if constexpr (Format.is_by_rows()) {
      return sparse_expression(rows, shared_operand(self.stored_.values));
    } else {
      return sparse_expression(rows, picked(self.stored_.values, as_operand(rows->origins)));
    }
  }

  /// Another matrix over the same storage.
  friend std::shared_ptr<const sparse_container> shared_matrix(const sparse_container& self) {
    auto twin = std::make_shared<sparse_container>();
    self.current();
    twin->stored_ = self.shared_storage();
    return twin;
  }

  template <vector_operand X>
    requires(!Format.is_by_rows())
  friend auto times_vector(const sparse_container& self, const X& x) {
    const shared_pattern own = self.pattern();
    if constexpr (in_blocks) {
      return sparse_times_dense(launch_blocks_times_vector<Format.block_size>, own,
                                self.stored_.values, x);
    } else {
      return sparse_times_dense(launch_slices_times_vector, own, self.stored_.values, x);
    }
  }
  /// \endcond

 protected:
  /// An expression must have this matrix's shape, once it has one. Another matrix reshapes it.
  template <sparse_source X>
  void assign(const X& source) {
    const bool reshapes = sparse_matrix<X> || requires { ownership_of(source); };
    if (!reshapes && (size1() != 0 || size2() != 0) &&
        (source.size1() != size1() || source.size2() != size2())) {
      fail<shape_error>({"cannot assign ", describe_shape(2, source.size1(), source.size2()),
                         " to ", describe_shape(2, size1(), size2())});
    }
    const perch::device place = device_beside(source);
    if constexpr (sparse_operand<X>) {
      store(rows_on(source, place), place);
    } else {
      store(nonzeros_of(source, place), place);
    }
  }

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

  [[nodiscard]] vector_view<const std::uint32_t> indices(tensor sparse_pattern::* array) const {
    const shared_pattern own = pattern();
    own->require_narrow("a view of the indices");
    return vector_view<const std::uint32_t>((*own).*array);
  }

 private:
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

  /// Writes only the values if the pattern is the one that the matrix has.
  template <vector_operand Entries>
  void store(const sparse_expression<Entries>& rows, perch::device place) {
    static_assert(std::same_as<value_of<Entries>, T>,
                  "perch: the matrices have different element types; use element_cast");
    if (!rows.pattern->starts.data) {
      replace({nullptr, vector<T>(place)});
    } else if (has_rows(rows.pattern->identity)) {
      set_values(rows.entries);
    } else if constexpr (in_blocks) {
      const auto blocks = taken(plan_blocks(rows.pattern, Format.block_size, place), rows.entries);
      store_laid_out(blocks, place);
      keep_plan(blocks.pattern);
    } else if constexpr (sliced) {
      replace(to_slices<T>(*rows.pattern, tensor_of(vector<T>(rows.entries, place)), place));
    } else {
      store_laid_out(rows, place);
    }
    keep_plan(rows.pattern);
  }

  template <vector_operand Entries>
  void store_laid_out(const sparse_expression<Entries>& value, perch::device place) {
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
      const perch::device place = uploaded.values.device();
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

  void exchange(sparse_container& other) noexcept {
    stored_.pattern.swap(other.stored_.pattern);
    stored_.values.swap(other.stored_.values);
    draft_.swap(other.draft_);
  }

  [[nodiscard]] stored_rows<T> shared_storage() const {
    return {stored_.pattern, as_vector<T>(tensor_of(stored_.values))};
  }

  /// Its own device or, if it is unbound, that of `source`.
  template <sparse_source X>
  [[nodiscard]] perch::device device_beside(const X& source) const {
    return tensor_of(stored_.values).data ? device() : device_for(source);
  }

  [[nodiscard]] std::vector<tensor> arrays() const {
    std::vector<tensor> all{tensor_of(current().values)};
    if (const shared_pattern own = pattern(); own->nnz != 0) {
      all.insert(all.end(), {own->starts, own->columns, sliced ? own->starts : own->tiles});
    }
    return all;
  }

  void set_entry(size_type i, size_type j, T value) {
    check_entry(i, j, size1(), size2());
    const unfused plain;
    if (draft_) {
      draft_->set(i, j, value);
    } else if (const std::optional<size_type> position = position_of(*row_pattern(), i, j)) {
      stored_.values(*position) = value;
    } else {
      auto begun = std::make_shared<sparse_draft<T>>(download_rows<std::uint64_t>(*this));
      begun->set(i, j, value);
      before_new_pattern(tensor_of(stored_.values));
      draft_ = std::move(begun);
    }
  }

  // Threads that only read the matrix may all find a draft, which the first of them uploads.
  mutable std::mutex mutex_;
  mutable stored_rows<T> stored_;
  mutable std::shared_ptr<sparse_draft<T>> draft_;  ///< If there is one, `stored_` is out of date.
};

}  // namespace detail
}  // namespace perch
