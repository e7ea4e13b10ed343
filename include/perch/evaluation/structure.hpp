/// \file
/// Statements as numbers: all that their plans depend on, without the addresses of their containers
/// or the values of their constants.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/evaluation/statement.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace perch::detail {

/// Numbers storages in the order of their first use.
class memory_numbers {
 public:
  memory_numbers() { all_.reserve(8); }

  [[nodiscard]] std::span<storage* const> all() const { return all_; }

  std::size_t of(storage* memory) {
    const auto searched = all_.begin() + static_cast<std::ptrdiff_t>(std::min(all_.size(), few));
    if (const auto found = std::find(all_.begin(), searched, memory); found != searched) {
      return static_cast<std::size_t>(found - all_.begin());
    }
    if (const auto found = others_.find(memory); found != others_.end()) {
      return found->second;
    }
    append(memory);
    return all_.size() - 1;
  }

  /// Takes the next number, although `of` goes on giving the first that a storage took.
  void append(storage* memory) {
    if (all_.size() >= few) {
      others_.emplace(memory, all_.size());
    }
    all_.push_back(memory);
  }

 private:
  static constexpr std::size_t few = 32;

  std::vector<storage*> all_;
  std::unordered_map<storage*, std::size_t> others_;
};

class structure {
 public:
  /// What is planned. Each kind keeps its own type of value under its keys.
  enum class of : std::uint8_t { one_statement, many_statements };

  explicit structure(of kind) {
    const std::size_t usual_nodes = kind == of::one_statement ? 12 : 64;
    numbers_.reserve(10 * usual_nodes);
    constants.reserve(usual_nodes);
    numbers_.push_back(static_cast<std::uint64_t>(kind));
  }

  memory_numbers memories;
  std::vector<constant> constants;  ///< One for each node, whether it is a constant or not.

  /// False if a descriptor cannot say which others are like it.
  [[nodiscard]] bool has_key() const { return has_key_; }

  void add(const statement& work) {
    add({work.nodes().size(), work.assignments.size(), work.moves_exactly ? 1U : 0U});
    for (const node& each : work.nodes()) {
      add_node(each, work);
    }
    for (const assignment& each : work.assignments) {
      add(*each.target);
      add({each.root, each.indices ? *each.indices + 1 : 0,
           static_cast<std::uint64_t>(each.changed), each.is_by_product ? 1U : 0U});
    }
  }

  void add(const tensor& elements) {
    add({memories.of(elements.data.get()), kind_of(elements.type.element, elements.type.rank)});
    add(elements.at);
  }

  void add(std::initializer_list<std::uint64_t> numbers) {
    for (const std::uint64_t number : numbers) {
      numbers_.push_back(number);
    }
  }

  /// Ends the list with where the storages are, and how large.
  [[nodiscard]] cache_key take_key() {
    for (const storage* const memory : memories.all()) {
      add({memory->bytes(), memory->owner().link.ordinal});
    }
    return cache_key(std::move(numbers_));
  }

 private:
  static std::uint64_t kind_of(element_type type, std::uint8_t rank) {
    return static_cast<std::uint64_t>(type) << 8 | rank;
  }

  void add(const window& at) { add({at.offset, at.rows, at.cols, at.down, at.across}); }

  void add_node(const node& value, const graph& owner) {
    constants.push_back(value.value);
    add({identity_of(*value.op, owner), kind_of(value.type, value.rank) << 8 | value.arity,
         value.source != nullptr ? memories.of(value.source) + 1 : 0});
    add(value.at);
    for (const node_index child : value.children()) {
      numbers_.push_back(child);
    }
  }

  std::uint64_t identity_of(const operation& op, const graph& owner) {
    for (const std::shared_ptr<const operation>& made : owner.descriptors()) {
      if (made.get() == &op) {
        const std::optional<std::uint64_t> identity = op.identity();
        has_key_ = has_key_ && identity;
        return identity.value_or(0);
      }
    }
    return reinterpret_cast<std::uintptr_t>(&op);
  }

  std::vector<std::uint64_t> numbers_;
  bool has_key_ = true;
};

}  // namespace perch::detail
