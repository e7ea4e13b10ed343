/// \file
/// The work that a scope has gathered. It names containers by number, and holds each just once.
#pragma once

#include <perch/evaluation/scope.hpp>
#include <perch/evaluation/structure.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace perch::detail {

/// Elements of one of a list's storages.
struct numbered_tensor {
  std::size_t memory;
  window at;
  tensor_type type;
};

/// A statement, direct launches, or work of the host.
struct step {
  std::vector<numbered_tensor> read = {};  ///< For direct launches, all their containers.
  std::vector<numbered_tensor> written = {};

  std::size_t first_node = 0;
  std::size_t nodes = 0;
  std::vector<assignment> assignments = {};
  bool moves_exactly = false;

  direct_launches launches = {};
  decltype(host_work::run) on_host = {};
};

class step_list {
 public:
  structure shape{structure::of::many_statements};
  std::vector<step> steps;
  std::vector<std::shared_ptr<storage>> memories;
  std::vector<std::shared_ptr<const operation>> descriptors;

  void add(const statement& work) {
    steps.reserve(usual_steps);
    memories.reserve(usual_steps);
    nodes_.reserve(4 * usual_steps);
    shape.add(work);
    step made{.first_node = nodes_.size(),
              .nodes = work.nodes().size(),
              .assignments = work.assignments,
              .moves_exactly = work.moves_exactly};
    for (const node& each : work.nodes()) {
      // A procedure that is still here is no part of the value, and does not outlive the statement.
      const bool is_spent = each.op->as_procedure() != nullptr;
      nodes_.push_back({is_spent ? node{&operations::constant} : each,
                        each.source != nullptr ? shape.memories.of(each.source) : 0});
    }
    for (const assignment& each : work.assignments) {
      made.written.push_back(numbered(*each.target));
    }
    descriptors.insert(descriptors.end(), work.descriptors().begin(), work.descriptors().end());
    finish(std::move(made));
  }

  void add(direct_launches work) {
    step made;
    shape.add({direct_step, work.containers.size()});
    for (const direct_launches::container& each : work.containers) {
      made.read.push_back({shape.memories.of(each.memory),
                           dense_window(each.memory->bytes(), 1, false),
                           {element_type::u8, 1}});
      shape.add({made.read.back().memory, each.is_written ? 1U : 0U});
      if (each.is_written) {
        made.written.push_back(made.read.back());
      }
    }
    made.launches = std::move(work);
    finish(std::move(made));
  }

  void add(host_work work) {
    step made{.on_host = std::move(work.run)};
    shape.add({host_step, work.read.size(), work.written.size()});
    for (const tensor& each : work.read) {
      shape.add(each);
      made.read.push_back(numbered(each));
    }
    for (const tensor& each : work.written) {
      shape.add(each);
      made.written.push_back(numbered(each));
    }
    finish(std::move(made));
  }

  /// For each storage, whether it was made for these steps, and nothing else has it.
  [[nodiscard]] std::vector<bool> local_memories() const {
    std::vector<bool> local;
    local.reserve(memories.size());
    for (const std::shared_ptr<storage>& memory : memories) {
      local.push_back(memory.use_count() == 1 && memory->awaits_first_write());
    }
    return local;
  }

  [[nodiscard]] bool writes(const storage& memory) const {
    const auto is_it = [&](const numbered_tensor& each) {
      return memories[each.memory].get() == &memory;
    };
    return std::ranges::any_of(
        steps, [&](const step& each) { return std::ranges::any_of(each.written, is_it); });
  }

  [[nodiscard]] std::vector<tensor> tensors(const std::vector<numbered_tensor>& some) const {
    std::vector<tensor> made;
    made.reserve(some.size());
    for (const numbered_tensor& each : some) {
      made.emplace_back(memories[each.memory], each.at, each.type);
    }
    return made;
  }

  /// The statement of a step, on the storages that the list has now.
  /// \param targets The tensors of what it writes.
  [[nodiscard]] statement statement_of(const step& kept, const std::vector<tensor>& targets) const {
    statement work;
    for (const numbered_node& each : std::span(nodes_).subspan(kept.first_node, kept.nodes)) {
      node value = each.value;
      value.source = value.source != nullptr ? memories[each.memory].get() : nullptr;
      work.add_unshared(value);
    }
    work.assignments = kept.assignments;
    for (std::size_t n = 0; n < targets.size(); ++n) {
      work.assignments[n].target = &targets[n];
    }
    work.moves_exactly = kept.moves_exactly;
    return work;
  }

  /// Has another scope gather the same work.
  void add_to(scope& other) const {
    for (const step& each : steps) {
      if (each.on_host) {
        other.add(host_work{tensors(each.read), tensors(each.written), each.on_host});
      } else if (each.launches.add) {
        direct_launches work = each.launches;
        for (std::size_t n = 0; n < each.read.size(); ++n) {
          work.containers[n].memory = memories[each.read[n].memory].get();
        }
        other.add(std::move(work));
      } else {
        const std::vector<tensor> targets = tensors(each.written);
        statement work = statement_of(each, targets);
        for (const std::shared_ptr<const operation>& made : descriptors) {
          if (work.any([&](const node& value) { return value.op == made.get(); })) {
            work.keep(made);
          }
        }
        other.add(work);
      }
    }
  }

 private:
  static constexpr std::size_t usual_steps = 16;

  /// No statement has so many nodes, so these tell the other steps from statements in a key.
  static constexpr std::uint64_t direct_step = UINT64_MAX;
  static constexpr std::uint64_t host_step = UINT64_MAX - 1;

  struct numbered_node {
    node value;
    std::size_t memory;
  };

  numbered_tensor numbered(const tensor& elements) {
    return {shape.memories.of(elements.data.get()), elements.at, elements.type};
  }

  void finish(step made) {
    for (storage* const added : shape.memories.all().subspan(memories.size())) {
      memories.push_back(added->shared_from_this());
    }
    steps.push_back(std::move(made));
  }

  std::vector<numbered_node> nodes_;
};

}  // namespace perch::detail
