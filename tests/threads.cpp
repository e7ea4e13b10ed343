#include "support.hpp"

#include <atomic>
#include <barrier>
#include <functional>
#include <future>
#include <latch>
#include <mutex>
#include <set>
#include <thread>

#include "gate.hpp"

namespace test {
TEST_SUITE_BEGIN("threads");

namespace {

template <class Work>
void together(size_t count, Work work) {
  std::barrier start(static_cast<std::ptrdiff_t>(count));
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (size_t number = 0; number < count; ++number) {
    threads.push_back(std::async(std::launch::async, [&, number] {
      start.arrive_and_wait();
      work(number);
    }));
  }
  for (auto& thread : threads) {
    thread.get();
  }
}

}  // namespace

TEST_CASE("threads released together into a first product build each program once") {
  const std::vector<device> places{fresh_device(0), fresh_device(1)};
  together(8, [&](size_t number) {
    generator().seed(number);
    const host<float> b = whole_numbers<float>(9, 9);
    const matrix<float> B = to_matrix(b, places[number % 2]);
    CHECK(equals(prod(B, B), b * b));
  });
  CHECK(places[0].stats().programs_built == 1);
  CHECK(places[1].stats().programs_built == 1);
}

TEST_CASE("concurrent readers share one migration") {
  const vector<float> shared(perch::scalar_vector<float>(1 << 22, 2), real_device(1));
  const device place = discrete_device(0);
  const counter counted(place);
  together(8, [&](size_t) { CHECK(vector<float>(shared, place)(77) == 2); });
  CHECK(counted.migrations() == 1);
}

TEST_CASE("disjoint views are independent, even while their container migrates") {
  matrix<float> a(4, 50, real_device(0));
  std::atomic<int> writing = 4;
  together(5, [&](size_t number) {
    if (number == 4) {
      for (size_t turn = 0; writing > 0; ++turn) {
        a.migrate(turn % 3 == 2 ? discrete_device(0) : real_device(turn % 3));
        std::this_thread::sleep_for(std::chrono::microseconds(200));
      }
      return;
    }
    vector<float> own(50, real_device(number));
    for (int time = 0; time < 200; ++time) {
      own = row(a, number) + 1;
      row(a, number) = own + 1;
    }
    --writing;
  });
  CHECK(equals(a, host<float>::Constant(4, 50, 400)));
}

TEST_CASE("a result is read without waiting for later work, and nothing else waits for that") {
  for (const device place : {fresh_device(), fresh_discrete_device()}) {
    vector<float> early = vector_of<float>({1}, place);
    const vector<float> spaced = vector_of<float>({1, 2, 3}, place);
    vector<float> late = vector_of<float>({1}, place);
    vector<float> elsewhere = vector_of<float>({1}, real_device(1));
    early += 1;
    elsewhere += 1;
    place.finish();
    std::vector<float> arrived(1);
    perch::completion download;
    {
      const gate closed(place);
      late += 1;
      download = perch::async_copy(late, arrived);
      CHECK(early(0) == 2);
      CHECK(values_of(project(spaced, slice(0, 2, 2))) == std::vector<float>{1, 3});
      early(0) = 7;
      elsewhere += 1;
      CHECK(elsewhere(0) == 3);
      early += 1;
      CHECK(!download.ready());
    }
    download.wait();
    CHECK(arrived[0] == 2);
    CHECK(early(0) == 8);
  }
}

TEST_CASE("a new container does not wait for another device to finish with a freed one") {
  const device owner = fresh_device(perch::devices().size() - 1);
  const device reader = fresh_device(perch::devices().size() - 1);
  vector<float> y(100, reader);
  {
    const gate closed(reader);
    y = vector<float>(perch::scalar_vector<float>(100, 3), owner);
    CHECK(vector<float>(100, owner)(0) == 0);
  }
  CHECK(y(0) == 3);
}

TEST_CASE("an asynchronous download sees the container as it was") {
  vector<float> x(perch::scalar_vector<float>(1 << 22, 1), discrete_device(0));
  std::vector<float> before(x.size());
  std::vector<float> every_other(x.size() / 2);
  const perch::completion whole = perch::async_copy(x, before);
  perch::async_copy(project(x, slice(0, 2, x.size() / 2)), every_other);
  x += 1;
  x.device().finish();
  CHECK(whole.ready());
  CHECK(before == std::vector<float>(x.size(), 1));
  CHECK(every_other == std::vector<float>(x.size() / 2, 1));
}

TEST_CASE("a write after a prefetch leaves no stale replica") {
  const device place = discrete_device(0);
  vector<float> x(1 << 22, real_device(1));
  const perch::completion moving = x.prefetch(place);
  x += 1;
  moving.wait();
  CHECK(!x.resident_on(place));
  CHECK(vector<float>(x, place)(5) == 1);
}

TEST_CASE("completions chain, and carry exceptions along") {
  const vector<float> x = vector_of<float>({4}, real_device(1));
  vector<float> y(1, discrete_device(0));
  x.prefetch(y.device()).then([&] { y = x + 1; }).then([&] { y.device().finish(); }).wait();
  CHECK(y(0) == 5);

  bool ran = false;
  const perch::completion failed =
      perch::completion().then([] { throw std::logic_error("mine"); }).then([&] { ran = true; });
  CHECK(throws<std::logic_error>([&] { failed.wait(); }, {"mine"}));
  CHECK(!ran);
}

TEST_CASE("the callbacks of one completion run in order, but one may wait for a later one") {
  held_copies copies(fresh_device());
  const perch::completion copied = copies.start();
  std::string order;
  perch::completion later;
  copied.then([&] { order += 'a'; }).then([&] { order += 'b'; });
  copied.then([&] {
    later.wait();
    order += 'e';
  });
  later = copied.then([&] { order += 'c'; }).then([&] { order += 'd'; });
  const perch::completion last = copied.then([&] { order += 'f'; });
  copies.release();
  last.wait();
  CHECK(order == "abcdef");
}

TEST_CASE("callbacks that wait for themselves, or for each other, are told so") {
  held_copies copies(fresh_device());
  perch::completion itself;
  perch::completion follower;
  perch::completion one;
  perch::completion other;
  std::latch assigned(1);  // The copies give the same order, but a sanitizer cannot see a driver's.
  const auto waiting_for = [&](const perch::completion& awaited) {
    return copies.start().then([&] {
      assigned.wait();
      awaited.wait();
    });
  };
  itself = waiting_for(itself);
  follower = waiting_for(follower).then([] {});
  one = waiting_for(other);
  other = waiting_for(one);
  assigned.count_down();
  copies.release();
  for (const perch::completion& circular : {itself, follower, one, other}) {
    CHECK(throws<perch::error>([&] { circular.wait(); }, {"callback cannot wait"}));
  }
}

TEST_CASE("a row of callbacks that each wait for the next finishes, or is refused as too long") {
  for (const size_t count : {size_t{500}, size_t{20'000}}) {
    held_copies copies(fresh_device());
    const perch::completion copied = copies.start();
    std::vector<perch::completion> row(count + 1);
    for (size_t n = 0; n < count; ++n) {
      row[n] = copied.then([&, n] { row[n + 1].wait(); });
    }
    const perch::completion last = copied.then([] {});
    copies.release();
    last.wait();
    CHECK(throws<perch::error>([&] { row[0].wait(); }, {"in a row"}) == (count > 1000));
  }
}

TEST_CASE("long chains of callbacks need no deep stack") {
  constexpr int length = 50'000;
  held_copies copies(fresh_device());
  int links = 0;
  perch::completion chain = copies.start();
  perch::completion failing = chain.then([] { throw std::logic_error("first"); });
  for (int link = 0; link < length; ++link) {
    chain = chain.then([&links, earlier = chain] { ++links; });
    failing = failing.then([&] { ++links; });
  }
  copies.release();
  chain.wait();
  CHECK(throws<std::logic_error>([&] { failing.wait(); }, {"first"}));
  CHECK(links == length);

  // Each link adds the next to a completion that is ready.
  const auto ended = std::make_shared<std::promise<void>>();
  std::future<void> end = ended->get_future();
  const auto step = [ended](const auto& self, int left) -> void {
    if (left == 0) {
      ended->set_value();
    } else {
      perch::completion().then([self, left] { self(self, left - 1); });
    }
  };
  step(step, length);
  end.get();
}

TEST_CASE("callbacks share a bounded pool, and hold up no transfer") {
  constexpr size_t most_threads = perch::detail::task_graph::most_threads;
  const device place = fresh_device();
  std::promise<void> all_copied;
  const std::shared_future<void> go = all_copied.get_future();
  std::mutex mutex;
  std::set<std::thread::id> threads;
  std::vector<perch::completion> callbacks;
  held_copies ready(real_device(1));
  ready.release();
  for (int round = 0; round < 6; ++round) {
    held_copies copies(place);
    for (int copy = 0; copy < 50; ++copy) {
      callbacks.push_back(copies.start().then([&, go] {
        go.wait();
        ready.start().then([] {}).wait();
        const std::lock_guard lock(mutex);
        threads.insert(std::this_thread::get_id());
      }));
    }
    copies.release();
    place.finish();
  }
  all_copied.set_value();
  for (const perch::completion& callback : callbacks) {
    callback.wait();
  }
  CHECK(threads.size() <= most_threads);
}

TEST_SUITE_END();
}  // namespace test
