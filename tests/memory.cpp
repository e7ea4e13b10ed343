#include "support.hpp"

#include <perch/backend/memory/storage.hpp>

#include <set>

namespace test {
TEST_SUITE_BEGIN("memory");

using list = std::vector<float>;

TEST_CASE("a steady loop allocates nothing from the driver") {
  const device place = discrete_device(0);
  matrix<float> b(60, 60, perch::devices().back());
  matrix<float> a(60, 60, place);
  const auto step = [&] {
    b += 1;
    const matrix<float> temporary = prod(a, b);
    a = trans(a) + temporary / 100;
    return static_cast<float>(sum(a));
  };
  step();
  const counter counted(place);
  for (int time = 0; time < 20; ++time) {
    CHECK(step() == 0);
  }
  CHECK(counted.allocations() == 0);
  CHECK(counted.in_use() == 0);
}

TEST_CASE("replicas are evicted, least recently read first, before memory runs out") {
  constexpr size_t size = 1 << 18;
  const device small = fresh_discrete_device();
  small.set_memory_budget(size * sizeof(float) * 3);
  const vector<float> a = perch::scalar_vector<float>(size, 1);
  const vector<float> b = 2 * a;
  const vector<float> c = 3 * a;
  vector<float> y(size, small);
  for (const vector<float>* operand : {&a, &b, &a, &c}) {
    y += *operand;
  }
  CHECK(a.resident_on(small));
  CHECK(!b.resident_on(small));

  CHECK(throws<perch::out_of_memory>([&] { y = a + b + c; },
                                     {"budget", std::to_string(small.memory_budget())}));
  CHECK(y(size - 1) == 7);
  const vector<float> twice_as_long(2 * size, small);
  CHECK(small.stats().bytes_in_use == small.memory_budget());
}

TEST_CASE("freed blocks count against the budget until their kernels have ended") {
  const device place = fresh_device();
  place.set_memory_budget(16 << 20);
  std::vector<std::weak_ptr<perch::detail::block>> blocks;
  for (size_t turn = 0; turn < 40; ++turn) {
    const vector<std::int8_t> is_short((2 + turn % 5) << 20, place);
    blocks.push_back(tensor_of(is_short).data->home().held->memory);
    std::set<std::shared_ptr<perch::detail::block>> alive;
    size_t bytes = 0;
    for (const auto& known : blocks) {
      const auto block = known.lock();
      bytes += block && alive.insert(block).second ? block->capacity : 0;
    }
    CHECK(bytes <= place.memory_budget());
  }
}

TEST_CASE("sizes that keep growing leave a small multiple of the last in the pool") {
  const device place = fresh_device();
  std::vector<std::weak_ptr<perch::detail::block>> blocks;
  vector<std::int8_t> growing(place);
  for (size_t mib = 1; mib <= 40; ++mib) {
    growing.resize(mib << 20, false);
    blocks.push_back(tensor_of(growing).data->home().held->memory);
  }
  size_t bytes = 0;
  for (const auto& known : blocks) {
    const auto block = known.lock();
    bytes += block ? block->capacity : 0;
  }
  CHECK(bytes <= 6 * growing.size());
  place.trim_memory();
}

TEST_CASE("a loop over many sizes soon allocates nothing, on the device or pinned") {
  const device place = fresh_discrete_device();
  perch::pinned_allocator<char> pinned(place);
  const std::vector<size_t> sizes{16 << 20, 18 << 20, 20 << 20, 22 << 20, 24 << 20};
  const auto allocations_of_a_round = [&] {
    const counter counted(place);
    for (const size_t size : sizes) {
      const vector<std::int8_t> temporary(size, place);
      pinned.deallocate(pinned.allocate(size), size);
    }
    return counted.allocations();
  };
  CHECK(allocations_of_a_round() == 10);
  CHECK(allocations_of_a_round() == 4);  // Each pool had freed the first two.
  CHECK(allocations_of_a_round() == 0);
  place.trim_memory();
}

TEST_CASE("a request looks only at idle blocks of its own size, the oldest first") {
  using perch::detail::block;
  perch::detail::idle_blocks idle;
  std::vector<std::shared_ptr<block>> blocks;
  for (const size_t capacity : {512, 256, 1024, 256, 512, 256}) {
    blocks.push_back(context_of(real_device(0)).queue.new_block(capacity));
    idle.add(blocks.back());
  }
  std::vector<const block*> seen;
  const auto is_second_seen = [&](const block& candidate) {
    seen.push_back(&candidate);
    return seen.size() == 2;
  };
  CHECK(idle.take(768, is_second_seen) == nullptr);
  CHECK(idle.take(256, is_second_seen) == blocks[3]);
  CHECK(seen == std::vector<const block*>{blocks[1].get(), blocks[3].get()});
  CHECK(idle.take(256) == blocks[1]);
  CHECK(idle.bytes() == 512 + 1024 + 512 + 256);
  for (const size_t next : {0, 2, 4, 5}) {
    CHECK(idle.take_oldest() == blocks[next]);
  }
  CHECK(idle.count() == 0);
  CHECK(idle.bytes() == 0);
}

TEST_CASE("trimming gives replicas and pooled blocks back") {
  const device place = fresh_discrete_device();
  const vector<float> x(100);
  x.prefetch(place).wait();
  place.trim_memory();
  CHECK(!x.resident_on(place));
  const counter counted(place);
  const vector<float> y(100, place);
  CHECK(counted.allocations() == 1);
}

TEST_CASE("a long run of statements keeps the backlog bounded") {
  vector<float> x(1, real_device(0));
  for (int time = 0; time < 5000; ++time) {
    x += 1;
  }
  // Each pending launch holds the block twice: to read it and to write it.
  const auto holders = tensor_of(x).data->home().held->memory.use_count();
  CHECK(holders <= 2 * perch::detail::timeline::most_pending + 1);
  CHECK(x(0) == 5000);
}

TEST_CASE("pinned vectors copy both ways, and their memory is reused") {
  const device place = discrete_device(0);
  using pinned = std::vector<float, perch::pinned_allocator<float>>;
  vector<float> x(1 << 20, place);
  const auto round_trip = [&] {
    const pinned in(x.size(), 2, place);
    pinned out(x.size(), place);
    perch::async_copy(in, x);
    x += 1;
    perch::async_copy(x, out).wait();
    CHECK(out == pinned(x.size(), 3, place));
  };
  round_trip();
  const counter counted(place);
  round_trip();
  CHECK(counted.allocations() == 0);
  CHECK(counted.uploaded() == 4 << 20);
  CHECK(counted.downloaded() == 4 << 20);
}

TEST_CASE("a map shows the elements, and refuses conflicting statements") {
  for (const device place : {perch::devices().back(), discrete_device(0)}) {
    vector<float> x = vector_of<float>({1, 2}, place);
    vector<float> y(2, discrete_device(1));
    x += 1;
    const counter counted(place);
    {
      const auto shown = map_read(x);
      CHECK(list(shown.begin(), shown.end()) == list{2, 3});
      CHECK(counted.downloaded() == (context_of(place).link.can.host_memory ? 0 : 8));
      y = x;
      CHECK(throws<perch::error>([&] { x += 1; }, {"mapped for reading"}));
      CHECK(throws<perch::error>([&] { (void)map_write(x); }, {"mapped"}));
    }
    auto open = map_write(x);
    open[0] *= 10;
    CHECK(throws<perch::error>([&] { y = x; }, {"mapped for writing"}));
    open.unmap();
    y = x;
    CHECK(values_of(y) == list{20, 3});
  }
}

TEST_CASE("a container wraps the application's memory, and leaves its results there") {
  for (const device place : {perch::devices().back(), discrete_device(0)}) {
    for (const device later : {place, real_device(1)}) {
      list own{1, 2, 3, 4};
      auto a = matrix<float, column_major>::wrap(own, 2, 2, place);
      const auto outliving = 2 * a;
      a += trans(a);
      CHECK(map_read(a).data() == own.data());
      CHECK(own == list{2, 5, 5, 8});
      a.migrate(later);
      map_write(a)[0] = 0;
      a *= 2;
      CHECK(throws<perch::shape_error>([&] { a.resize(3, 3); }, {"wraps"}));
      a = {};
      CHECK(own == list{0, 10, 10, 16});
      CHECK(throws<perch::error>([&] { (void)sum(outliving); }, {"outlived"}));
    }
  }
  list three(3);
  CHECK(throws<perch::shape_error>([&] { (void)matrix<float>::wrap(three, 2, 2); },
                                   {"3 elements", "2x2"}));
}

TEST_CASE("more than 2^31 elements, in more than 4 GiB, are right or refused" *
          doctest::test_suite("huge")) {
  constexpr size_t size = (size_t{1} << 31) + 1;
  const device place = real_device(0);
  if (context_of(place).link.can.buffer_bytes < 2 * size) {
    CHECK(throws<perch::out_of_memory>([&] { vector<std::int16_t>(size, place); },
                                       {"largest buffer"}));
    return;
  }
  vector<std::int16_t> x(size, place);
  x(size - 1) = 5;
  x += 1;
  CHECK(x(size - 2) == 1);
  CHECK(index_max(x) == size - 1);
  CHECK(sum(perch::element_cast<std::int64_t>(x)) == size + 5);
}

TEST_SUITE_END();
}  // namespace test
