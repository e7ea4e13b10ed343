/// \file
/// How out-of-core work is directed, and what it reports.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/device.hpp>

#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <stop_token>
#include <vector>
#include <version>

namespace perch {

namespace detail {

#ifdef __cpp_lib_jthread
using stop_token = std::stop_token;
#else
/// Stands in where the standard library has no `std::stop_token`, as libc++ 19 by default.
class stop_token {
 public:
  stop_token() = default;

  /// Keeps a copy of any object that has a `stop_requested()`.
  template <class Token>
    requires requires(const Token& token) { static_cast<bool>(token.stop_requested()); }
  stop_token(Token token) : ask_([token] { return token.stop_requested(); }) {}

  [[nodiscard]] bool stop_requested() const { return ask_ && ask_(); }

 private:
  std::function<bool()> ask_;
};
#endif

}  // namespace detail

/// How far streamed work has come, in rows or, for a product, in products of tiles.
struct stream_report {
  std::size_t done = 0;
  std::optional<std::size_t> total = {};  ///< Unknown for a callback source.
  bool cancelled = false;
};

struct stream_options {
  /// Each takes the next chunk as soon as it has room for one. Empty means the default device.
  std::vector<device> devices = {};

  /// The most rows in a chunk, or of a tile's sides. With 0, as many as suit the devices' budgets.
  std::size_t chunk_rows = 0;

  /// Is called after each chunk.
  std::function<void(const stream_report&)> progress = {};

  /// A `std::stop_token`. Once it asks for a stop, the chunks under way are finished, and no other
  /// is begun.
  detail::stop_token stop = {};
};

namespace detail {

PERCH_DECL std::size_t budget_left(device place);

/// What the kinds of out-of-core work share.
class streaming {
 public:
  PERCH_DECL explicit streaming(const stream_options& options);

  [[nodiscard]] std::size_t device_count() const { return devices_.size(); }
  static void abandon(const std::exception_ptr& /*failure*/) {}

  [[nodiscard]] stream_report report() const { return {report_.done, report_.total, cancelled_}; }

 protected:
  /// The bytes left in a device's budget, for each time that it is listed.
  [[nodiscard]] PERCH_DECL std::size_t room_on(device place) const;

  void expect(std::optional<std::size_t> total) { report_.total = total; }

  /// Called by a claim, while there is work left.
  bool is_cancelled() { return cancelled_ = cancelled_ || options_.stop.stop_requested(); }

  /// Called by a delivery.
  PERCH_DECL void advance(std::size_t amount);

  const stream_options& options_;
  const std::vector<device> devices_;

 private:
  stream_report report_;
  bool cancelled_ = false;
};

}  // namespace detail
}  // namespace perch
