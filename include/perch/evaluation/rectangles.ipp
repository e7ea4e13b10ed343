/// \file
/// The bodies of `rectangles.hpp`.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/backend/transfer/strided_transfer.hpp>
#include <perch/evaluation/rectangles.hpp>

#include <memory>

namespace perch::detail {

void upload_to_start(const void* array, const byte_runs& part, const tensor& to) {
  const storage::hold writing(*to.data, storage::intent::transfer_in);
  upload_rectangle(array, part, writing.home());
}

departure hold_for_download(const tensor& from) {
  return [held = std::make_shared<storage::hold>(*from.data, storage::intent::transfer_out)](
             void* array, const byte_runs& part) { download_rectangle(held->home(), array, part); };
}

void wait_until_unused(const tensor& elements) {
  const device_block home = elements.data->home();
  home.device->queue.wait_for_uses(home.memory());
}

}  // namespace perch::detail
