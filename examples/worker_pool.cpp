// Worker threads on every device score queries against one shared table. They take no lock: the
// table is only read, so it moves to each device once, and all else is a worker's own.
#include <perch/perch.hpp>

#include <atomic>
#include <cstddef>
#include <exception>
#include <future>
#include <iostream>
#include <vector>

int main() try {
  constexpr std::size_t entries = 2000;
  constexpr std::size_t features = 256;
  constexpr std::size_t queries = 200;
  constexpr int workers_each = 2;
  const perch::matrix<float> table = perch::random_normal<float>(entries, features, 1);

  std::atomic<std::size_t> next_query = 0;
  std::atomic<std::size_t> recognised = 0;
  const auto work = [&](perch::device device) {
    perch::vector<float> query(features, device);
    perch::vector<float> scores(entries, device);
    for (std::size_t number = next_query++; number < queries; number = next_query++) {
      query = perch::random_normal<float>(features, 100 + number);
      query += row(table, number);  // A noisy copy of one entry.
      scores = prod(table, query);
      recognised += index_max(scores) == number ? 1U : 0U;
    }
  };

  std::vector<std::future<void>> workers;
  for (const perch::device device : perch::devices()) {
    table.prefetch(device);
    for (int worker = 0; worker < workers_each; ++worker) {
      workers.push_back(std::async(std::launch::async, work, device));
    }
  }
  for (std::future<void>& worker : workers) {
    worker.get();
  }

  std::cout << recognised << " of " << queries << " queries found their entry\n";
  for (const perch::device device : perch::devices()) {
    std::cout << device.name() << ": " << device.stats().kernel_launches << " launches, "
              << device.stats().migrations << " migrations\n";
  }
  return recognised == queries ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
