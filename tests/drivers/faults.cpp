// Fault injection at the OpenCL boundary.
#include "simulated_driver.hpp"
#include "support.hpp"

#include <functional>

namespace test {
TEST_SUITE_BEGIN("faults");

namespace {

using driver::boundary;
using driver::fault;

/// Statements that allocate, build, transfer and launch, each with its effect on a host model.
class workload {
 public:
  workload(device near, device far)
      : A_(to_matrix(a_, near)),
        B_(to_matrix(b_, far)),
        X_(to_vector(x_, perch::devices().back())),
        Y_(to_vector(x_, near)),
        Z_(to_vector(x_, far)),
        far_(far) {}

  /// Runs every statement. One that throws must change nothing, and must work when it is repeated.
  /// \return How many threw.
  int run() {
    int thrown = 0;
    const auto attempt = [&](const std::function<void()>& statement) {
      try {
        statement();
      } catch (const perch::error&) {
        ++thrown;
        fault::stop();
        CHECK(matches_model());
        statement();
      }
    };
    attempt([&] { A_ = prod(A_, B_); });
    a_ = a_ * b_;
    attempt([&] { X_ = row_sum(A_) + X_; });
    x_ += a_.rowwise().sum();
    attempt([&] { perch::copy(x_, column(B_, 1)); });
    b_.col(1) = x_;
    attempt([&] { B_.prefetch(A_.device()).wait(); });
    // Statements that have run before the failure must not count twice, so these read no result.
    const auto both = [&] {
      Y_ = X_ + column(B_, 0);
      Z_ = Y_ + Y_;
    };
    attempt([&] { perch::fuse(both); });
    perch::recording step;
    attempt([&] { step = perch::record(both); });
    attempt([&] { X_ = X_ + X_; });
    x_ *= 2;
    attempt([&] { step(); });
    attempt([&] {
      const host<float> replayed = fetch(Z_);
      CHECK(replayed == 2 * (x_ + b_.col(0)));
    });
    attempt([&] { A_.migrate(far_); });
    attempt([&] {
      const host<float> fresh = fetch(row_sum(A_) + X_);
      CHECK(fresh == a_.rowwise().sum() + x_);
    });
    fault::stop();
    CHECK(matches_model());
    return thrown;
  }

 private:
  [[nodiscard]] bool matches_model() const {
    return equals(A_, a_) && equals(B_, b_) && equals(X_, x_);
  }

  host<float> a_ = whole_numbers<float>(8, 8);
  host<float> b_ = whole_numbers<float>(8, 8);
  host<float> x_ = whole_numbers<float>(8);
  matrix<float> A_;
  matrix<float> B_;
  vector<float> X_;
  vector<float> Y_;
  vector<float> Z_;
  device far_;
};

void release_everything(std::initializer_list<device> places) {
  for (const device place : places) {
    place.finish();
    place.trim_memory();
    CHECK(place.stats().bytes_in_use == 0);
  }
}

}  // namespace

TEST_CASE("whichever call fails, one statement throws, nothing is lost, and nothing leaks") {
  device near = fresh_discrete_device(0);
  device far = fresh_discrete_device(1);
  release_everything({perch::devices().back()});
  const size_t buffers_before = driver::live_buffers();
  for (const boundary kind :
       {boundary::build, boundary::allocation, boundary::transfer, boundary::launch}) {
    int passed = 0;
    for (bool struck = true; struck; ++passed) {
      INFO("boundary ", static_cast<int>(kind), ", call ", passed);
      // A built program stays built, so only a fresh device meets the same builds again.
      if (kind == boundary::build) {
        near = fresh_discrete_device(0);
        far = fresh_discrete_device(1);
      }
      {
        workload work(near, far);
        for (const device place : {near, far}) {
          place.trim_memory();
        }
        const fault injected(kind, passed, 1000);
        const int thrown = work.run();
        struck = injected.struck();
        CHECK(thrown == (struck ? 1 : 0));
      }
      release_everything({near, far, perch::devices().back()});
      CHECK(driver::live_buffers() == buffers_before);
    }
    CHECK(passed > 2);
  }
}

TEST_CASE("when the driver runs out of memory once, the statement trims and tries again") {
  const device place = fresh_discrete_device();
  for (const boundary kind : {boundary::allocation, boundary::launch}) {
    const fault injected(kind, 0, 1);
    const vector<float> x(perch::scalar_vector<float>(1000, 2), place);
    CHECK(injected.struck());
    CHECK(x(999) == 2);
  }
}

TEST_CASE("a kernel that fails later spoils its output and what depends on it, until overwritten") {
  const device place = fresh_discrete_device();
  (void)place.queue();  // On a shared queue every launch has an event, which can be doomed.
  const vector<float> source = vector_of<float>({1, 2}, place);
  vector<float> output(2, place);
  vector<float> dependent(2, place);
  vector<float> unrelated(2, place);
  vector<float> abroad(2, real_device(1));
  {
    const fault injected(boundary::execution, 0, 1);
    output = source + source;
  }
  dependent = output + source;
  unrelated = source + source;

  for (int time = 0; time < 2; ++time) {
    CHECK(throws<perch::device_error>([&] { values_of(dependent); }, {"CL_OUT_OF_RESOURCES"}));
    CHECK(throws<perch::device_error>([&] { values_of(output); }));
    CHECK(throws<perch::device_error>([&] { abroad = output + source; }));
    CHECK(throws<perch::device_error>([&] { unrelated = output + source; }));
  }
  CHECK(values_of(unrelated) == std::vector<float>{2, 4});
  CHECK(throws<perch::device_error>([&] { place.finish(); }));
  place.finish();

  output(0) = 5;
  CHECK(throws<perch::device_error>([&] { values_of(output); }));
  output = source + source;
  perch::copy(std::vector<float>{7, 8}, dependent);
  CHECK(values_of(output + dependent) == std::vector<float>{9, 12});
}

TEST_CASE("after a kernel of a replay has failed, later replays give an error and no stale data") {
  const device place = fresh_discrete_device();
  (void)place.queue();
  vector<float> x = vector_of<float>({1, 2}, place);
  vector<float> y(2, place);
  const auto step = perch::record([&] {
    y = x + x;
    x = y + y;
  });
  {
    const fault injected(boundary::execution, 0, 1);
    step();
  }
  CHECK(throws<perch::device_error>([&] { values_of(y); }));
  CHECK(throws<perch::device_error>(step));
  perch::copy(std::vector<float>{1, 2}, x);
  step();
  CHECK(values_of(y) == std::vector<float>{2, 4});
}

TEST_CASE("a container whose first statement could not run has no value") {
  const device place = fresh_discrete_device();
  const vector<float> x = vector_of<float>({1, 2}, place);
  vector<float> made;
  {
    const fault injected(boundary::build, 0, 1000);
    CHECK(throws<perch::error>([&] { perch::fuse([&] { made = x + x; }); }));
  }
  CHECK(throws<perch::device_error>([&] { values_of(made); }));
}

TEST_CASE(
    "an upload that stops half-way spoils its container, and a map that cannot close does too") {
  const device place = fresh_discrete_device();
  const std::vector<float> ones(1 << 21, 1);
  vector<float> x = vector_of(ones, place);
  {
    const fault injected(boundary::transfer, 1, 1000);
    CHECK(throws<perch::device_error>([&] { perch::async_copy(ones, x).wait(); }, {"upload"}));
  }
  CHECK(throws<perch::device_error>([&] { values_of(x); }, {"overwrite"}));
  perch::copy(ones, x);
  {
    const fault injected(boundary::transfer, 1, 1000);
    map_write(x)[0] = 2;
  }
  CHECK(throws<perch::device_error>([&] { values_of(x); }, {"CL_MAP_FAILURE"}));
}

TEST_SUITE_END();
}  // namespace test
