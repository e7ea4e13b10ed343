// Eight threads run seeded random statements on three devices against a model on the host. They
// share constant vectors, a vector under a lock of their own, and a matrix of which each has a row.
// Some statements are fused or replayed, while other threads migrate their containers.
#include "support.hpp"

#include <atomic>
#include <future>
#include <mutex>

namespace test {
TEST_SUITE_BEGIN("model_check");

namespace {

constexpr size_t thread_count = 8;
constexpr size_t statements_each = 13'000;
constexpr size_t length = 48;

/// Unsigned arithmetic wraps alike everywhere, so values stay exact for ever.
using number = std::uint32_t;

struct modelled {
  explicit modelled(device place)
      : model(drawn<number>(length, 1, [] { return between(0, 1000); })),
        actual(to_vector(model, place)) {}

  host<number> model;
  vector<number> actual;
};

struct world {
  // The first two alias each other unless one is a GPU, and the third needs transfers.
  std::vector<device> places{real_device(0), real_device(1), fresh_discrete_device(2)};
  std::vector<modelled> constants{modelled(places[0]), modelled(places[2])};
  matrix<number> rows{thread_count, length, places[0]};
  std::mutex lock;
  modelled locked{places[1]};
  std::atomic<size_t> wrong_values = 0;

  [[nodiscard]] device any_place() const { return places[between(0, 2)]; }
};

class worker {
 public:
  worker(world& shared, size_t row_number) : world_(shared), row_(row(shared.rows, row_number)) {
    for (const device place : shared.places) {
      own_.emplace_back(place);
    }
    recorded_ = perch::record([&] { add_around(own_[0], own_[1], shared.constants[1]); });
  }

  void step() {
    modelled& x = own_[between(0, 2)];
    modelled& y = own_[between(0, 2)];
    modelled& constant = world_.constants[between(0, 1)];
    switch (between(0, 13)) {
      case 0:
      case 1:
        x.actual = y.actual + constant.actual;
        x.model = y.model + constant.model;
        break;
      case 2:
        shift(x, y);
        break;
      case 3:
        row_ = row_ + x.actual;
        row_model_ += x.model;
        break;
      case 4:
        x.actual = row_ + y.actual;
        x.model = row_model_ + y.model;
        break;
      case 5: {
        const std::lock_guard held(world_.lock);
        world_.locked.actual = world_.locked.actual + x.actual;
        world_.locked.model += x.model;
        y.actual = world_.locked.actual + y.actual;
        y.model += world_.locked.model;
        break;
      }
      case 6:
        move_something(x, constant);
        break;
      case 7:
        x.model(5) = static_cast<number>(between(0, 1000));
        x.actual(5) = x.model(5);
        break;
      case 8:
        expect(sum(x.actual) == x.model.sum());
        break;
      case 9:
        expect(equals(row_, row_model_));
        break;
      case 10:
        perch::copy(y.model, x.actual);
        x.model = y.model;
        break;
      case 11:
        perch::fuse([&] { add_around(x, y, constant); });
        model_adding_around(x, y, constant);
        break;
      case 12:
        recorded_();
        model_adding_around(own_[0], own_[1], world_.constants[1]);
        break;
      default:
        expect(equals(x.actual, x.model));
    }
  }

 private:
  void expect(bool right) { world_.wrong_values += right ? 0 : 1; }

  void add_around(modelled& x, modelled& y, const modelled& constant) {
    x.actual = x.actual + constant.actual;
    row_ = row_ + x.actual;
    y.actual = y.actual + row_;
  }

  void model_adding_around(modelled& x, modelled& y, const modelled& constant) {
    x.model += constant.model;
    row_model_ += x.model;
    y.model += row_model_;
  }

  static void shift(modelled& x, const modelled& y) {
    const size_t size = between(2, length);
    const size_t to = between(0, length - size);
    const size_t from = between(0, length - size);
    project(x.actual, range(to, to + size)) = project(y.actual, range(from, from + size));
    x.model(Eigen::seqN(to, size), 0) = y.model(Eigen::seqN(from, size), 0).eval();
  }

  void move_something(modelled& x, modelled& constant) {
    const device place = world_.any_place();
    switch (between(0, 5)) {
      case 0:
        world_.rows.migrate(place);
        break;
      case 1:
        constant.actual.migrate(place);
        break;
      case 2:
        world_.locked.actual.migrate(place);
        break;
      case 3:
        x.actual.prefetch(place);
        break;
      case 4:
        place.trim_memory();
        break;
      default:
        x.actual.migrate(place);
        break;
    }
  }

  world& world_;
  perch::vector_view<number> row_;
  host<number> row_model_ = host<number>::Zero(length, 1);
  std::vector<modelled> own_;
  perch::recording recorded_;
};

}  // namespace

TEST_CASE("eight threads on three devices never see a wrong value") {
  world shared;
  std::vector<std::future<void>> threads;
  threads.reserve(thread_count);
  for (size_t index = 0; index < thread_count; ++index) {
    threads.push_back(std::async(std::launch::async, [&shared, index] {
      generator().seed(index);
      worker own(shared, index);
      for (size_t statement = 0; statement < statements_each; ++statement) {
        own.step();
      }
    }));
  }
  for (auto& thread : threads) {
    thread.get();
  }
  CHECK(shared.wrong_values == 0);
  CHECK(equals(shared.locked.actual, shared.locked.model));
}

TEST_SUITE_END();
}  // namespace test
