#include "support.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace test {
TEST_SUITE_BEGIN("ingest");

using namespace std::chrono_literals;

namespace {

using doubler = perch::ingest<float>;
using returned = perch::ingest_batch<float, float>;

void double_each(const perch::matrix_view<const float>& in, const perch::matrix_view<float>& out) {
  out = 2 * in;
}

perch::ingest_options pairs(size_t batch_size, std::chrono::microseconds deadline) {
  return {.record_size = 2,
          .result_size = 2,
          .batch_size = batch_size,
          .batches = 3,
          .deadline = deadline,
          .device = discrete_device(0)};
}

constexpr std::array<float, 2> a_pair{1, 2};

}  // namespace

TEST_CASE("every record of many producers comes back once, in order, with its result") {
  constexpr size_t producers = 4;
  constexpr size_t each = 1500;
  std::uint64_t expected_number = 0;
  std::array<float, producers> next_of{};
  bool right = true;
  doubler stream(pairs(64, 100us), double_each, [&](const returned& batch) {
    right =
        right && batch.first_number == expected_number && batch.records.size() == 2 * batch.count;
    expected_number += batch.count;
    for (size_t n = 0; n < batch.records.size(); n += 2) {
      right = right &&
              batch.records[n + 1] == next_of.at(static_cast<size_t>(batch.records[n]))++ &&
              batch.results[n] == 2 * batch.records[n] &&
              batch.results[n + 1] == 2 * batch.records[n + 1];
    }
  });
  std::vector<std::jthread> threads;
  threads.reserve(producers);
  for (size_t producer = 0; producer < producers; ++producer) {
    threads.emplace_back([&stream, producer] {
      for (size_t sent = 0; sent < each;) {
        const doubler::reservation room = stream.reserve(std::min(producer * 5 + 1, each - sent));
        for (size_t n = 0; n < room.elements().size(); n += 2) {
          room.elements()[n] = static_cast<float>(producer);
          room.elements()[n + 1] = static_cast<float>(sent++);
        }
      }
    });
  }
  threads.clear();
  stream.close();
  CHECK(right);
  CHECK(expected_number == producers * each);
  CHECK(throws<perch::error>([&] { stream.push(a_pair); }, {"closed"}));
}

TEST_CASE("a batch leaves at its deadline, when it is full, or on a flush") {
  std::promise<size_t> left;
  doubler hasty(pairs(64, 1ms), double_each,
                [&](const returned& batch) { left.set_value(batch.count); });
  hasty.push(a_pair);
  CHECK(left.get_future().get() == 1);

  std::vector<size_t> counts;
  doubler patient(pairs(4, 1h), double_each,
                  [&](const returned& batch) { counts.push_back(batch.count); });
  for (std::uint64_t number = 0; number < 9; ++number) {
    CHECK(patient.push(a_pair) == number);
  }
  patient.flush();
  CHECK(counts == std::vector<size_t>{4, 4, 1});
}

TEST_CASE("a full batch waits for its oldest reservation, though the later ones are written") {
  std::promise<std::vector<float>> left;
  std::future<std::vector<float>> results = left.get_future();
  doubler stream(pairs(3, 1ms), double_each, [&](const returned& batch) {
    if (batch.first_number == 0) {
      left.set_value({batch.results.begin(), batch.results.begin() + 2});
    }
  });
  {
    const doubler::reservation slow = stream.reserve();
    stream.push(a_pair);
    stream.push(a_pair);
    CHECK(results.wait_for(50ms) == std::future_status::timeout);
    std::ranges::fill(slow.elements(), 7.F);
  }
  CHECK(results.get() == std::vector{14.F, 14.F});
}

TEST_CASE("a full ring holds a producer back, and is then reused") {
  std::promise<void> go;
  const std::shared_future<void> gate = go.get_future().share();
  std::atomic<size_t> pushed = 0;
  size_t received = 0;
  {
    doubler stream(pairs(2, 1h), double_each, [&](const returned& batch) {
      gate.wait();
      received += batch.count;
    });
    const std::jthread producer([&] {
      for (; pushed < 41; ++pushed) {
        const doubler::reservation room = stream.reserve();
        CHECK(room.elements().data() == stream.ring().data() + pushed % 6 * 2);
      }
    });
    while (pushed < 6) {
      std::this_thread::yield();
    }
    std::this_thread::sleep_for(20ms);
    CHECK(pushed == 6);
    go.set_value();
  }
  CHECK(received == 41);
}

TEST_CASE("a reservation that an exception abandons is sent as zeros") {
  std::vector<float> records;
  doubler stream(pairs(2, 1h), double_each, [&](const returned& batch) {
    records.assign(batch.records.begin(), batch.records.end());
  });
  CHECK(throws<std::logic_error>([&] {
    const doubler::reservation room = stream.reserve();
    room.elements()[0] = 5;
    throw std::logic_error("half written");
  }));
  stream.flush();
  CHECK(records == std::vector{0.F, 0.F});
}

TEST_CASE("a failure stops an ingest, and reaches its producers") {
  doubler stream(
      pairs(2, 1h), [](const auto&, const auto&) { throw std::logic_error("no score"); },
      [](const returned&) { FAIL_CHECK("a failed batch came back"); });
  const auto push_for_ever = [&] {
    while (true) {
      stream.push(a_pair);
    }
  };
  CHECK(throws<std::logic_error>(push_for_ever, {"no score"}));
  CHECK(throws<std::logic_error>([&] { stream.close(); }));
}

TEST_CASE("an ingest refuses sizes that cannot work") {
  const auto ignore = [](const returned&) {};
  CHECK(throws<perch::shape_error>([&] { doubler(pairs(0, 1ms), double_each, ignore); },
                                   {"batch_size"}));
  CHECK(throws<perch::error>([&] { doubler(pairs(1, -1ms), double_each, ignore); }, {"deadline"}));
  doubler stream(pairs(2, 1ms), double_each, ignore);
  CHECK(throws<perch::shape_error>([&] { (void)stream.reserve(3); }, {"1 to 2"}));
  CHECK(throws<perch::shape_error>([&] { stream.push(std::vector<float>(3)); }, {"whole records"}));
}

TEST_SUITE_END();
}  // namespace test
