/// \file
/// The members that all kinds of sparse matrix have.
#pragma once

#include <perch/algorithms.hpp>
#include <perch/copy.hpp>
#include <perch/sparse/csr_arrays.hpp>
#include <perch/sparse/dense.hpp>
#include <perch/sparse/entry_reference.hpp>
#include <perch/sparse/expression.hpp>
#include <perch/sparse/formats.hpp>
#include <perch/sparse/plans.hpp>
#include <perch/sparse/scopes.hpp>
#include <perch/sparse/storage.hpp>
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
class sparse_container : protected sparse_storage<T, Format> {
  using base = sparse_storage<T, Format>;
  friend class entry_reference<sparse_container, T>;

 public:
  using perch_sparse_operand = void;
  using perch_sparse_matrix = void;
  using value_type = T;
  using size_type = std::size_t;
  using reference = entry_reference<sparse_container, T>;

  /// Unbound: takes the shape of what is first assigned, and the device of its leftmost matrix.
  sparse_container() = default;

  /// On `place`, with the shape of what is first assigned.
  explicit sparse_container(perch::device place) : base({nullptr, vector<T>(place)}) {}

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
      : base(finished(assemble_and_upload(rows, cols, entries, place, Format.uploaded_as()))) {}

  /// From compressed rows. Columns may be in any order, and those that repeat are summed.
  /// \throws shape_error if the arrays describe no matrix.
  template <sparse_index Index>
  explicit sparse_container(const csr_arrays<T, Index>& host,
                            perch::device place = default_device())
      : base(finished(check_and_upload(host, place, Format.uploaded_as()))) {}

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
  sparse_container(const sparse_container& other) : base() { *this = other; }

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

  /// One entry. Each read or write waits, until one adds an entry. From then on they all work on
  /// a copy on the host, which the next other use of the matrix uploads.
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
  using base::current, base::pattern;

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

  [[nodiscard]] vector_view<const std::uint32_t> indices(tensor sparse_pattern::* array) const {
    const shared_pattern own = pattern();
    own->require_narrow("a view of the indices");
    return vector_view<const std::uint32_t>((*own).*array);
  }

 private:
  using base::arrays, base::row_pattern, base::shared_storage;
  using base::draft_, base::mutex_, base::stored_;
  using base::exchange, base::finished, base::keep_plan, base::replace, base::store_laid_out;
  using base::has_pattern, base::has_rows, base::has_shape, base::in_blocks, base::sliced;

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

  /// Its own device or, if it is unbound, that of `source`.
  template <sparse_source X>
  [[nodiscard]] perch::device device_beside(const X& source) const {
    return tensor_of(stored_.values).data ? device() : device_for(source);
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
};

}  // namespace detail
}  // namespace perch
