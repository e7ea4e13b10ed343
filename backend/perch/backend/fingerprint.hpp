/// \file
/// Numbers that stand for a text, or for a list of numbers, in a key.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace perch::detail {

/// The 64-bit FNV-1a hash.
constexpr std::uint64_t fingerprint(std::string_view text,
                                    std::uint64_t hash = 0xcbf29ce484222325) {
  for (const char letter : text) {
    hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  }
  return hash;
}

/// Adds a number to a hash. Each step can be undone, so lists that differ in a single number never
/// get the same one.
constexpr std::uint64_t mixed(std::uint64_t hash, std::uint64_t number) {
  hash = (hash ^ number) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 32);
}

constexpr std::uint64_t fingerprint(std::span<const std::uint64_t> numbers) {
  std::uint64_t hash = numbers.size();
  for (const std::uint64_t number : numbers) {
    hash = mixed(hash, number);
  }
  return hash;
}

}  // namespace perch::detail
