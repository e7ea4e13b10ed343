/// \file
/// The bodies of `joined.hpp`.
#pragma once

#include <perch/sparse/assembly.ipp>
#include <perch/sparse/joined.hpp>

#include <memory>
#include <utility>

namespace perch::detail {

/// Writes the entries of blocks one after another.
class block_entries final : public procedure {
 public:
  block_entries(std::vector<resolved_block> blocks, element_type type, std::size_t count,
                device place)
      : blocks_(std::move(blocks)), type_(type), count_(count), place_(place) {}

  [[nodiscard]] device_context& home() const override { return context_of(place_); }

  [[nodiscard]] tensor run(device_context& place) const override {
    tensor all = allocate_tensor(place, {type_, 1}, count_, 1);
    for (std::size_t done = 0; const resolved_block& block : blocks_) {
      block.write(part_of(all, done, block.pattern->nnz));
      done += block.pattern->nnz;
    }
    return all;
  }

 private:
  std::vector<resolved_block> blocks_;
  element_type type_;
  std::size_t count_;
  device place_;
};

/// Where each row or column of blocks starts, and where the last one ends.
inline std::vector<std::size_t> line_starts(const std::vector<std::optional<std::size_t>>& extents,
                                            const char* line) {
  std::vector<std::size_t> starts{0};
  for (const std::optional<std::size_t>& extent : extents) {
    if (!extent) {
      fail<shape_error>({line, " ", starts.size() - 1,
                         " of the blocks is all {}, so its size is unknown; give it a matrix "
                         "without entries"});
    }
    check_fits<std::uint32_t>(*extent, "rows or columns of a block");
    starts.push_back(starts.back() + *extent);
  }
  return starts;
}

block_grid::block_grid(std::vector<std::vector<any_block>> blocks) : blocks_(std::move(blocks)) {
  std::vector<std::optional<std::size_t>> heights(blocks_.size());
  std::vector<std::optional<std::size_t>> widths(blocks_.empty() ? 0 : blocks_.front().size());
  for (std::size_t i = 0; i < heights.size(); ++i) {
    if (blocks_[i].size() != widths.size()) {
      fail<shape_error>(
          {"row ", i, " has ", blocks_[i].size(), " blocks, but the first has ", widths.size()});
    }
    for (std::size_t j = 0; j < widths.size(); ++j) {
      const any_block& block = blocks_[i][j];
      if (!block.resolve) {
        continue;
      }
      const std::size_t height = heights[i].value_or(block.rows);
      const std::size_t width = widths[j].value_or(block.cols);
      if (block.rows != height || block.cols != width) {
        fail<shape_error>({"block (", i, ", ", j, ") is ",
                           describe_shape(2, block.rows, block.cols), ", but its neighbours need ",
                           describe_shape(2, height, width)});
      }
      heights[i] = height;
      widths[j] = width;
    }
  }
  row_starts_ = line_starts(heights, "row");
  column_starts_ = line_starts(widths, "column");
}

device_context* block_grid::leftmost_device() const {
  for (const std::vector<any_block>& row : blocks_) {
    for (const any_block& block : row) {
      if (device_context* const found = block.home ? block.home() : nullptr) {
        return found;
      }
    }
  }
  return nullptr;
}

std::pair<shared_plan, procedure_call> block_grid::joined(element_type type, device place) const {
  std::vector<resolved_block> resolved;
  std::vector<placed_pattern> patterns;
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    for (std::size_t j = 0; j < blocks_[i].size(); ++j) {
      if (blocks_[i][j].resolve) {
        resolved.push_back(blocks_[i][j].resolve(place));
        patterns.push_back({resolved.back().pattern, row_starts_[i], column_starts_[j]});
      }
    }
  }
  const shared_plan plan = plan_joined(rows(), cols(), patterns, place);
  return {plan,
          {std::make_shared<const block_entries>(std::move(resolved), type, plan->nnz, place),
           {type, 1},
           {0, plan->nnz, 1}}};
}

}  // namespace perch::detail
