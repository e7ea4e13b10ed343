/// \file
/// The bodies of `division.hpp`.
#pragma once

#include <perch/evaluation/divided/division.hpp>

#include <algorithm>
#include <cstddef>

namespace perch::detail {

bool division::has_bounds_of(const division& other) const {
  return std::equal(shares.begin(), shares.end(), other.shares.begin(), other.shares.end(),
                    [](const share& a, const share& b) { return a.count == b.count; });
}

bool division::is_like(const division& other) const {
  return shares.size() == other.shares.size() &&
         std::equal(shares.begin(), shares.end(), other.shares.begin()) &&
         (members ? other.members && members->is(*other.members) : !other.members);
}

std::size_t division::owner_of(std::size_t row) const {
  const auto before = [row](const share& each) { return each.end() <= row; };
  return static_cast<std::size_t>(std::partition_point(shares.begin(), shares.end(), before) -
                                  shares.begin());
}

std::size_t division::home() const {
  const auto is_own = [](const share& each) { return each.device != nullptr; };
  const auto is_filled = [&](const share& each) { return is_own(each) && each.count != 0; };
  auto found = std::find_if(shares.begin(), shares.end(), is_filled);
  if (found == shares.end()) {
    found = std::find_if(shares.begin(), shares.end(), is_own);
  }
  return static_cast<std::size_t>(found - shares.begin());
}

bool is_own_share(const stretch& lines, const division& rows) {
  return lines.piece_of != nullptr && lines.piece_of->members &&
         lines.piece_of->has_bounds_of(rows);
}

tensor part_of(const tensor& whole, const index_ranges& part) {
  return {whole.data, part.in(whole.at), whole.type};
}

device_context& divided::home() const {
  const division& own = rows();
  return own.shares.empty() ? context_of(default_device()) : *own.shares[own.home()].device;
}

const divided* as_divided(const node& value) {
  const procedure* const steps = value.op->as_procedure();
  return steps != nullptr ? steps->as_divided() : nullptr;
}

}  // namespace perch::detail
