/// \file
/// The bodies of `row_blocks.hpp`.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/evaluation/divided/row_blocks.hpp>
#include <perch/evaluation/evaluate.hpp>
#include <perch/evaluation/host_copy.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace perch::detail {

void replicate_exactly(storage& source, const byte_runs& part, device_context& device) {
  source.replicate(storage::hold(source, storage::intent::transfer_out), device, part, true);
}

void copy_exactly(const tensor& from, const tensor& to) {
  if (!from.at.empty()) {
    statement work;
    work.moves_exactly = true;
    work.assignments.push_back({&to, work.add(from)});
    launch_assignment(work);
  }
}

row_blocks::row_blocks(division rows, std::size_t cols, tensor_type type)
    : rows_(std::move(rows)), cols_(cols), type_(type) {
  for (const share& each : rows_.shares) {
    blocks_.push_back(each.device != nullptr ? allocate_tensor(*each.device, type, each.count, cols)
                                             : tensor(type));
  }
}

tensor row_blocks::in_block(std::size_t index, index_ranges part) const {
  part.rows.first -= rows_.shares[index].first;
  return part_of(blocks_[index], part);
}

void row_blocks::swap(row_blocks& other) noexcept {
  std::swap(rows_, other.rows_);
  std::swap(cols_, other.cols_);
  std::swap(blocks_, other.blocks_);
}

void row_blocks::copy_to(std::byte* host) const {
  const std::size_t row_bytes = cols_ * facts(type_.element).bytes;
  std::vector<std::size_t> counts;
  for (std::size_t index = 0; const share& each : rows_.shares) {
    counts.push_back(each.count);
    copy_to_host(blocks_[index++], host + each.first * row_bytes);
  }
  if (rows_.members) {
    rows_.members->complete(host, counts, row_bytes);
  }
}

void row_blocks::copy_from(const std::byte* host) const {
  for (std::size_t index = 0; const share& each : rows_.shares) {
    copy_from_host(host + each.first * cols_ * facts(type_.element).bytes, blocks_[index++]);
  }
}

tensor row_blocks::run(device_context& device) const {
  return assemble(index_ranges::all_of(shape()), device);
}

node_index row_blocks::lower_part(const index_ranges& part, device_context& device, statement& out,
                                  piece_inputs& inputs) const {
  if (rows_.members) {
    // Members may have different numbers of devices, but must gather equally often.
    const auto gathered = [&] {
      return inputs.once(this, {}, nullptr, [&] { return run(home()); });
    };
    return out.add(is_own_share(part.rows, rows_) ? in_block(rows_.home(), part)
                                                  : part_of(gathered(), part));
  }
  const std::size_t index = rows_.owner_of(part.rows.first);
  const bool in_one =
      index < blocks_.size() && part.rows.first + part.rows.count <= rows_.shares[index].end();
  return out.add(in_one ? in_block(index, part)
                        : inputs.once(this, part, &device, [&] { return assemble(part, device); }));
}

tensor row_blocks::assemble(const index_ranges& part, device_context& device) const {
  tensor joined = allocate_tensor(device, type_, part.rows.count, part.cols.count);
  if (rows_.members) {
    const auto host = std::make_unique_for_overwrite<std::byte[]>(joined.bytes());  // NOLINT
    copy_to(host.get());
    copy_from_host(host.get(), joined);
    return joined;
  }
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    const std::size_t first = std::max(rows_.shares[index].first, part.rows.first);
    const std::size_t end = std::min(rows_.shares[index].end(), part.rows.first + part.rows.count);
    if (first < end) {
      const index_ranges to{{first - part.rows.first, end - first}, {0, part.cols.count}};
      copy_exactly(in_block(index, {{first, end - first}, part.cols}), part_of(joined, to));
    }
  }
  return joined;
}

}  // namespace perch::detail
