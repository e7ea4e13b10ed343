/// \file
/// Expressions and containers whose element type and kind are run-time data. The solvers are
/// written in these, so that one compiled body serves every type, partitions and MPI.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/expression/procedure.hpp>
#include <perch/solvers/concepts.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>

namespace perch::detail::iterative {

/// A lazy value. Like a typed expression, it shares the storage of its operands.
class any_expression {
 public:
  class tree {
   public:
    virtual ~tree() = default;
    virtual node_index lower_into(statement& out) const = 0;
  };

  any_expression(std::unique_ptr<const tree> root, tensor_type type)
      : root_(std::move(root)), type_(type) {}

  /// The elements as they are when the expression is used.
  PERCH_DECL explicit any_expression(const tensor& elements);

  [[nodiscard]] element_type type() const { return type_.element; }
  [[nodiscard]] std::uint8_t rank() const { return type_.rank; }
  node_index lower_into(statement& out) const { return root_->lower_into(out); }

 private:
  std::shared_ptr<const tree> root_;
  tensor_type type_;
};

template <perch::operand X>
any_expression untyped(const X& x) {
  class typed_tree final : public any_expression::tree {
   public:
    explicit typed_tree(const X& source) : value_(shared_operand(source)) {}
    node_index lower_into(statement& out) const override { return lower_operand(value_, out); }

   private:
    decltype(shared_operand(std::declval<const X&>())) value_;
  };
  if constexpr (stored_operand<X>) {
    return any_expression(tensor_of(x));
  } else {
    return {std::unique_ptr<const any_expression::tree>(new typed_tree(x)),
            {type_of<value_of<X>>, X::rank}};
  }
}

/// A scalar, vector or matrix on one device, or a part of one. Assigning to it writes its elements.
class any_array {
 public:
  explicit any_array(tensor elements) : elements_(std::move(elements)) {}
  any_array(const any_array&) = default;
  ~any_array() = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator, *-self-assignment, modernize-use-nodiscard)
  PERCH_DECL const any_array& operator=(const any_expression& value) const;
  const any_array& operator=(const any_array& other) const {
    return *this = any_expression(other.elements_);
  }
  // NOLINTEND(misc-unconventional-assign-operator, *-self-assignment, modernize-use-nodiscard)

  operator any_expression() const { return any_expression(elements_); }

  [[nodiscard]] const tensor& elements() const { return elements_; }
  [[nodiscard]] element_type type() const { return elements_.type.element; }

 private:
  tensor elements_;
};

using any_scalar = any_array;

/// An ordinary, partitioned or distributed vector, which the user's operator can be given as what
/// it is. Assigning to it writes its elements.
class any_vector {
 public:
  /// Stands for `x`, which must outlive it.
  template <class Vector>
  static any_vector referring_to(Vector& x) {
    return any_vector(new holder_of<Vector>(&x));
  }

  /// The caller keeps the result const.
  template <class Vector>
  static any_vector referring_to(const Vector& x) {
    return referring_to(const_cast<Vector&>(x));
  }

  template <class Vector>
  static any_vector owning(Vector x) {
    return any_vector(new holder_of<Vector>(std::move(x)));
  }

  any_vector(any_vector&&) noexcept = default;
  ~any_vector() = default;

  any_vector& operator=(const any_expression& value) {
    statement work;
    value.lower_into(work);
    held_->assign(work);
    return *this;
  }

  any_vector& operator=(const any_vector& other) {  // NOLINT(*-self-assignment)
    return *this = other.held_->value();
  }

  /// For a value that only its maker can write, such as the product with the user's operator.
  template <class Value>
    requires requires(const Value& value, any_vector& target) { value.write_to(target); }
  any_vector& operator=(const Value& value) {
    value.write_to(*this);
    return *this;
  }

  operator any_expression() const { return held_->value(); }

  void clear() { held_->clear(); }

  /// Another vector of the same kind, size and devices, of unspecified value.
  [[nodiscard]] any_vector like() const { return any_vector(held_->like()); }

  [[nodiscard]] element_type type() const { return held_->value().type(); }
  [[nodiscard]] std::size_t size() const { return held_->size(); }

  /// Where reductions leave their results.
  [[nodiscard]] device_context& device() const { return held_->device(); }

  /// Null unless it is an ordinary vector.
  [[nodiscard]] const tensor* elements() const { return held_->elements(); }

  /// \tparam Vector The type of the vector from which this one descends.
  template <class Vector>
  [[nodiscard]] Vector& as() {
    return static_cast<holder_of<Vector>&>(*held_).used;
  }

  template <class Vector>
  [[nodiscard]] const Vector& as() const {
    return static_cast<const holder_of<Vector>&>(*held_).used;
  }

  friend void swap(any_vector& a, any_vector& b) noexcept { a.held_.swap(b.held_); }

 private:
  class holder {
   public:
    virtual ~holder() = default;
    [[nodiscard]] virtual holder* like() const = 0;
    [[nodiscard]] virtual any_expression value() const = 0;
    [[nodiscard]] virtual std::size_t size() const = 0;
    [[nodiscard]] virtual device_context& device() const = 0;
    [[nodiscard]] virtual const tensor* elements() const = 0;
    virtual void assign(statement& work) = 0;
    virtual void clear() = 0;
  };

  template <class Vector>
  class holder_of final : public holder {
    Vector owned_;

   public:
    Vector& used;

    explicit holder_of(Vector* borrowed) : used(*borrowed) {}
    explicit holder_of(Vector made) : owned_(std::move(made)), used(owned_) {}

    [[nodiscard]] holder* like() const override { return new holder_of(vector_like(used)); }
    [[nodiscard]] any_expression value() const override { return untyped(used); }
    [[nodiscard]] std::size_t size() const override { return used.size(); }
    [[nodiscard]] device_context& device() const override { return context_of(used.device()); }
    void clear() override { used.clear(); }

    [[nodiscard]] const tensor* elements() const override {
      if constexpr (stored_operand<Vector>) {
        return &tensor_of(used);
      } else {
        return nullptr;
      }
    }

    void assign(statement& work) override {
      if constexpr (stored_operand<Vector>) {
        assign_elements(tensor_of(used), work);
      } else {
        assign_divided(*blocks_of(used), work);
      }
    }
  };

  explicit any_vector(holder* made) : held_(made) {}

  std::unique_ptr<holder> held_;
};

}  // namespace perch::detail::iterative
