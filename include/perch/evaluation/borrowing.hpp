/// \file
/// The end of a container that wraps the application's memory.
#pragma once

#include <perch/backend/memory/storage.hpp>

namespace perch::detail {

/// Brings the application's memory up to date for the last time, and bars later uses of its
/// wrapper.
template <class Borrowed>
void end_borrowing(storage& wrapper, Borrowed& memory) {
  const storage::hold last(wrapper, storage::intent::transfer_in);
  wrapper.expose(storage::exposure::expired);
  memory.refresh(last.home());
  last.invalidate_copies();
}

}  // namespace perch::detail
