/// \file
/// Describes the migrations and the launches of planned work.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/backend/operations/command_list.hpp>
#include <perch/evaluation/explanation.hpp>

#include <algorithm>
#include <concepts>
#include <utility>
#include <vector>

namespace perch::detail {

/// The replicas that the work described so far would have made.
class arrivals {
 public:
  void note(storage& source, const byte_runs& wanted, device_context& place, explanation& out) {
    const auto serves = [&](const arrival& earlier) {
      return earlier.source == &source && earlier.place == &place && earlier.part.serves(wanted);
    };
    if (source.resident_on(place, wanted) || std::ranges::any_of(all_, serves)) {
      return;
    }
    const bool alias = can_alias(source.owner(), place);
    all_.push_back({&source, &place, source.part_to_replicate(wanted, alias)});
    out.migrations.push_back(
        {device(source.owner()), device(place), alias ? 0 : all_.back().part.bytes()});
  }

 private:
  struct arrival {
    const storage* source;
    const device_context* place;
    byte_runs part;
  };

  std::vector<arrival> all_;
};

template <std::invocable<command_list&> Add>
void explain_launches(device_context& place, bool build, explanation& out, const Add& add) {
  std::vector<launch_note> notes;
  command_list described(place, notes, build);
  add(described);
  for (launch_note& note : notes) {
    out.kernels.push_back({device(place), std::move(note.kernel), std::move(note.source)});
  }
}

}  // namespace perch::detail
