// One thread makes batches of samples on one device, and another adds up their covariance on a
// second. Handing a batch over needs no finish() and no event: a statement that has returned is
// seen by every later one, in any thread.
#include <perch/perch.hpp>

#include <cstddef>
#include <exception>
#include <future>
#include <iostream>
#include <utility>
#include <vector>

int main() try {
  constexpr std::size_t batches = 20;
  constexpr std::size_t samples = 5000;
  constexpr std::size_t features = 64;
  const perch::device source = perch::devices().back();
  const perch::device sink = perch::devices().front();

  std::vector<std::promise<perch::matrix<float>>> made(batches);
  std::vector<std::future<perch::matrix<float>>> arriving;
  arriving.reserve(batches);
  for (auto& batch : made) {
    arriving.push_back(batch.get_future());
  }

  // If the producer throws, its promises break, which ends the consumer too.
  std::future<void> producer = std::async(std::launch::async, [&] {
    auto promises = std::move(made);
    for (std::size_t number = 0; number < batches; ++number) {
      perch::matrix<float> batch(perch::random_normal<float>(samples, features, number), source);
      batch.prefetch(sink);  // It travels while the consumer is busy with earlier ones.
      promises[number].set_value(std::move(batch));
    }
  });

  perch::matrix<float> covariance(features, features, sink);
  for (auto& next : arriving) {
    const perch::matrix<float> batch = next.get();
    covariance += prod(trans(batch), batch) / (batches * samples);
  }
  producer.get();

  const float error = max(element_abs(covariance - perch::identity_matrix<float>(features)));
  std::cout << "The covariance of independent samples differs from the identity by " << error
            << '\n';
  return error < 0.03F ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
