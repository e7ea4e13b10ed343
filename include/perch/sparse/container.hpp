/// \file
/// The base of the sparse matrices: construction, assignment, migration and single entries.
#pragma once

#include <perch/algorithms.hpp>
#include <perch/copy.hpp>
#include <perch/sparse/csr_arrays.hpp>
#include <perch/sparse/expression.hpp>
#include <perch/sparse/formats.hpp>
#include <perch/view.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace perch {

/// A `compressed_matrix`, `coordinate_matrix` or `sliced_ell_matrix`.
template <class M>
concept sparse_matrix =
    sparse_operand<M> && requires { typename std::remove_cvref_t<M>::perch_sparse_matrix; };

namespace detail {

template <solver_element T, sparse_format Format>
class sparse_container {
  static constexpr bool sliced = Format == sparse_format::sliced;

 public:
  using perch_sparse_operand = void;
  using perch_sparse_matrix = void;
  using value_type = T;
  using size_type = std::size_t;

  /// One entry. Each read or write waits, and a write that adds an entry rebuilds the matrix.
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
      : stored_(assemble_and_upload(rows, cols, entries, place, Format)) {}

  /// From compressed rows. Columns may be in any order, and those that repeat are summed.
  /// \throws shape_error if the arrays describe no matrix.
  template <sparse_index Index>
  explicit sparse_container(const csr_arrays<T, Index>& host,
                            perch::device place = default_device())
      : stored_(check_and_upload(host, place, Format)) {}

  /// The value of a sparse expression or another kind of matrix, on its device.
  template <sparse_operand X>
  sparse_container(const X& source) : sparse_container(source, source.device()) {}

  /// The value of `source`, on `place`.
  template <sparse_operand X>
  sparse_container(const X& source, perch::device place) : stored_(evaluate(source, place)) {}

  /// A deep copy, on the device of `other`.
  sparse_container(const sparse_container& other) { *this = other; }

  /// Takes the storage, shape and device of `other`, and leaves it unbound.
  sparse_container(sparse_container&& other) noexcept = default;

  /// Takes the entries and shape of `other`, and keeps its own device.
  sparse_container& operator=(const sparse_container& other) {
    if (this != &other && other.stored_.pattern) {
      const perch::device place = device_for(other);
      stored_ = {completed(copy_pattern(*other.stored_.pattern, place), Format),
                 {other.stored_.values, place}};
    } else if (this != &other) {
      stored_.values = other.stored_.values;
      stored_.pattern = nullptr;
    }
    return *this;
  }

  sparse_container& operator=(sparse_container&& other) noexcept = default;
  ~sparse_container() = default;

  [[nodiscard]] size_type size1() const noexcept {
    return stored_.pattern ? stored_.pattern->rows : 0;
  }
  [[nodiscard]] size_type size2() const noexcept {
    return stored_.pattern ? stored_.pattern->cols : 0;
  }

  /// The number of stored entries, zero or not.
  [[nodiscard]] size_type nnz() const noexcept {
    return stored_.pattern ? stored_.pattern->nnz : 0;
  }

  /// The owner. For an unbound matrix, the default device.
  [[nodiscard]] perch::device device() const { return stored_.values.device(); }

  /// Makes `place` the owner. Expressions follow.
  void migrate(perch::device place) {
    stored_.values.migrate(place);
    if (stored_.pattern) {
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
    return in_background(context_of(place), [parts] {
      for (const completion& part : parts) {
        part.wait();
      }
    });
  }

  /// Replaces the values and keeps the pattern. They are given row by row, as in `csr_arrays`.
  template <vector_operand X>
  void set_values(const X& values) {
    if constexpr (sliced) {
      scatter(values, as_operand(by_rows(*this).pattern->origins), stored_.values);
    } else {
      project(stored_.values, range(0, nnz())) = values;
    }
  }

  template <host_range_of<T> Host>
  void set_values(const Host& values) {
    if constexpr (sliced) {
      vector<T> in_order(device());
      copy(values, in_order);
      set_values(in_order);
    } else {
      copy(values, project(stored_.values, range(0, nnz())));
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
    const csr_arrays<T, std::uint64_t> host = download_rows<std::uint64_t>(*this);
    std::vector<triplet<T>> all;
    all.reserve(host.nnz());
    for_each_entry(host,
                   [&](size_type i, size_type j, const T& value) { all.push_back({i, j, value}); });
    return all;
  }

  /// Zero where no entry is stored.
  T operator()(size_type i, size_type j) const {
    const std::optional<size_type> position = find(i, j);
    return position ? stored_.values(*position) : T();
  }

  reference operator()(size_type i, size_type j) { return {*this, i, j}; }

  /// Exchanges storage, shape and device. No entry moves.
  void swap(sparse_container& other) noexcept { std::swap(stored_, other.stored_); }

  /// \cond
  friend auto by_rows(const sparse_container& self) {
    const shared_pattern own = self.pattern();
    if constexpr (sliced) {
      const shared_pattern rows = rows_of_slices(*own);
      return sparse_expression(rows, picked(self.stored_.values, as_operand(rows->origins)));
    } else {
      return sparse_expression(own, shared_operand(self.stored_.values));
    }
  }

  /// Another matrix over the same storage.
  friend std::shared_ptr<const sparse_container> shared_matrix(const sparse_container& self) {
    auto twin = std::make_shared<sparse_container>();
    twin->stored_ = {self.stored_.pattern, as_vector<T>(tensor_of(self.stored_.values))};
    return twin;
  }

  template <vector_operand X>
    requires sliced
  friend auto times_vector(const sparse_container& self, const X& x) {
    return sparse_times_dense(launch_slices_times_vector, self.pattern(), self.stored_.values, x);
  }
  /// \endcond

 protected:
  /// An expression must have this matrix's shape, once it has one. Another matrix reshapes it.
  template <sparse_operand X>
  void assign(const X& source) {
    if (!sparse_matrix<X> && (size1() != 0 || size2() != 0) &&
        (source.size1() != size1() || source.size2() != size2())) {
      fail<shape_error>({"cannot assign ", describe_shape(2, source.size1(), source.size2()),
                         " to ", describe_shape(2, size1(), size2())});
    }
    stored_ = evaluate(source, device_for(source));
  }

  [[nodiscard]] shared_pattern pattern() const {
    return stored_.pattern ? stored_.pattern : std::make_shared<sparse_pattern>();
  }

  [[nodiscard]] vector_view<const std::uint32_t> indices(tensor sparse_pattern::* array) const {
    const shared_pattern own = pattern();
    own->require_narrow("a view of the indices");
    return vector_view<const std::uint32_t>((*own).*array);
  }

  stored_rows<T> stored_;

 private:
  template <sparse_operand X>
  static stored_rows<T> evaluate(const X& source, perch::device place) {
    static_assert(std::same_as<value_of<X>, T>,
                  "perch: the sparse matrices have different element types");
    stored_rows<T> value = snapshot(source, place);
    if constexpr (sliced) {
      return upload_rows(download_rows(value.expression()), place, Format);
    } else if (!value.pattern->starts.data) {
      return {nullptr, vector<T>(place)};
    } else {
      return {completed(copy_pattern(*value.pattern, place), Format), std::move(value.values)};
    }
  }

  template <sparse_operand X>
  [[nodiscard]] perch::device device_for(const X& source) const {
    return tensor_of(stored_.values).data ? device() : source.device();
  }

  [[nodiscard]] std::vector<tensor> arrays() const {
    std::vector<tensor> all{tensor_of(stored_.values)};
    if (const sparse_pattern* const own = stored_.pattern.get(); own != nullptr && own->nnz != 0) {
      all.insert(all.end(), {own->starts, own->columns, sliced ? own->starts : own->tiles});
    }
    return all;
  }

  /// Where entry (i, j) is among the values, if it is stored.
  [[nodiscard]] std::optional<size_type> find(size_type i, size_type j) const {
    check_entry(i, j, size1(), size2());
    return position_of(sliced ? *rows_of_slices(*stored_.pattern) : *stored_.pattern, i, j);
  }

  void set_entry(size_type i, size_type j, T value) {
    if (const std::optional<size_type> position = find(i, j)) {
      stored_.values(*position) = value;
      return;
    }
    std::vector<triplet<T>> all = triplets();
    all.push_back({i, j, value});
    *this = sparse_container(size1(), size2(), all, device());
  }
};

}  // namespace detail
}  // namespace perch
