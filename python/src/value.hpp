/// \file
/// What an array is underneath: elements on a device, or an operation that has not run yet.
///
/// Values are touched only under the GIL. Each knows the pending values that read it, so that those
/// can be computed before it is written.
#pragma once

#include <perch/backend/operations/node.hpp>
#include <perch/evaluation/ownership.hpp>
#include <perch/evaluation/tensor.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "dtype.hpp"

namespace perch::python {

/// As in the engine, a vector has one column, and a scalar one row too.
struct extents {
  std::uint8_t rank = 0;
  std::size_t rows = 1;
  std::size_t cols = 1;

  [[nodiscard]] std::size_t size() const { return rows * cols; }
  [[nodiscard]] nb::tuple as_tuple() const;
  [[nodiscard]] std::string text() const;

  friend bool operator==(const extents&, const extents&) = default;
};

/// Memory of another library's, which is given back only when the device has finished with it.
struct borrowed_memory {
  nb::object lender;
  std::unique_ptr<ownership> wrapper = std::make_unique<ownership>();

  ~borrowed_memory();
};

class value;
using value_ptr = std::shared_ptr<value>;

class value : public std::enable_shared_from_this<value> {
 public:
  static constexpr std::size_t most_operands = 5;

  /// An operand of `user`, and an entry in the list of those who read that operand's storage.
  struct link {
    value_ptr operand;
    value* user = nullptr;
    link* next = nullptr;
    link** pointer_here = nullptr;
  };

  /// Stored elements, which are a view if they have a `viewed` value.
  value(tensor stored, dtype of, const value_ptr& viewed = nullptr);

  /// A pending operation, or a constant or positions. The node has been validated.
  value(const node& step, dtype of, std::span<const value_ptr> operands);

  value(const value&) = delete;
  value& operator=(const value&) = delete;
  ~value();

  dtype type;
  extents shape;
  device_context* home = nullptr;               ///< Of a pending value. A constant has none.
  std::shared_ptr<const operation> descriptor;  ///< If its operation was made at run time.
  std::uint64_t scope_of_birth = 0;
  std::size_t names = 0;      ///< The arrays that stand for it.
  bool was_computed = false;  ///< As a part of another value, without being stored.

  // These count for a value that is its own `owner`, and so for all its views.
  bool is_read_only = false;
  std::size_t host_views = 0;  ///< Arrays of other libraries over the same memory.
  std::unique_ptr<borrowed_memory> borrowed;

  [[nodiscard]] bool is_stored() const { return elements_.data != nullptr; }
  [[nodiscard]] const tensor& elements() const { return elements_; }
  [[nodiscard]] const node& step() const { return step_; }
  [[nodiscard]] std::size_t arity() const { return step_.arity; }
  [[nodiscard]] const value_ptr& operand(std::size_t n) const { return links_[n].operand; }
  [[nodiscard]] device_context* device() const { return is_stored() ? &elements_.device() : home; }

  /// The value to which its storage belongs.
  [[nodiscard]] value& owner() { return base_ ? *base_ : *this; }

  [[nodiscard]] const link* first_reader() const { return readers_; }
  [[nodiscard]] bool has_several_users() const;

  /// Whether the host can reach its elements, or those that it reads, without Perch knowing.
  [[nodiscard]] bool depends_on_host();

  /// The nodes that it would put into a statement.
  [[nodiscard]] std::size_t weight() const;

  /// Ends its wait, and lets go of its operands.
  void store(tensor result);

  /// Makes a pending value a pending copy of elements that are equal to it.
  void become_copy_of(const value_ptr& equal);

 private:
  void attach(std::span<const value_ptr> operands);
  void detach();

  tensor elements_;
  value_ptr base_;
  node step_;
  std::array<link, most_operands> links_;
  link* readers_ = nullptr;
};

}  // namespace perch::python
