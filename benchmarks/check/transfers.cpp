// Cases for the ways between the host's memory and a device's.
#include <perch/host_memory.hpp>
#include <perch/lend.hpp>
#include <perch/view.hpp>

#include <algorithm>

#include "cases.hpp"

namespace checks {
namespace {

constexpr unsigned distinct = 1 << 23;

void round_trip(device place, size_t n) {
  const table values = whole_numbers(n, 1, 1, distinct);
  expect("the copy", fetched(vector_on(place, values)), values);
}

void pinned_in_background(device place, size_t n) {
  using pinned = std::vector<float, perch::pinned_allocator<float>>;
  const table values = whole_numbers(n, 1, 2, distinct);
  pinned sent(n, place);
  pinned received(n, place);
  std::ranges::copy(elements_of<float>(values), sent.begin());
  vector<float> x(n, place);
  perch::async_copy(sent, x).wait();
  perch::async_copy(x, received).wait();
  expect("the copy", tabulate(n, 1, [&](size_t i, size_t) { return received[i]; }), values);
}

void block_of_matrix(device place, size_t n) {
  table values = whole_numbers(n, n + 3, 3, distinct);
  const table block = whole_numbers(n - 3, n - 2, 4, distinct);
  matrix<float> A = matrix_on(place, values);
  auto view = project(A, perch::range(1, n - 2), perch::range(2, n));
  perch::copy(elements_of<float>(block), view);
  for (size_t i = 0; i < block.rows; ++i) {
    for (size_t j = 0; j < block.cols; ++j) {
      values(i + 1, j + 2) = block(i, j);
    }
  }
  expect("the matrix", fetched(A), values);
  expect("the block", fetched(view), block);
}

void mapped_around_kernel(device place, size_t n) {
  const table values = whole_numbers(n, 1, 5, distinct / 2);
  vector<float> x(n, place);
  auto written = map_write(x);
  std::ranges::copy(elements_of<float>(values), written.begin());
  written.unmap();
  x *= 2.F;
  const auto read = map_read(x);
  expect("2 x", tabulate(n, 1, [&](size_t i, size_t) { return read[i]; }),
         tabulate(n, 1, [&](size_t i, size_t) { return 2 * values(i); }));
}

void lent_buffers(device place, size_t n) {
  const table values = whole_numbers(n, 1, 6, distinct);
  const vector<float> x = vector_on(place, values);
  vector<float> y(n, place);
  {
    const perch::lent_buffer in = lend_read(x);
    const perch::lent_buffer out = lend_write(y);
    expect("the status of clEnqueueCopyBuffer",
           clEnqueueCopyBuffer(out.queue()(), in.buffer()(), out.buffer()(), 0, 0,
                               n * sizeof(float), 0, nullptr, nullptr),
           CL_SUCCESS);
  }
  expect("the copy", fetched(y), values);
}

}  // namespace

std::vector<check_case> transfer_cases() {
  return {{"transfer", "round trip", round_trip, 1001, 12'000'001},
          {"transfer", "pinned, in the background", pinned_in_background, 1001, 6'000'001},
          {"transfer", "block of a matrix", block_of_matrix, 37, 2001},
          {"transfer", "mapped", mapped_around_kernel, 1001, 6'000'001},
          {"transfer", "lent buffers", lent_buffers, 1001, 6'000'001}};
}

}  // namespace checks
