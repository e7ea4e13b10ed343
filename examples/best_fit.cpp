// Four threads send samples one by one. Each comes back with its nearest reference row.
#include "best_fit.hpp"

#include <exception>
#include <iostream>
#include <thread>

int main() try {
  using namespace best_fit;
  const std::vector<std::uint8_t> references = random_rows(reference_count, 0);
  std::size_t received = 0;
  std::size_t wrong = 0;
  const auto check = [&](const matches& batch) {
    for (std::size_t n = 0; n < batch.count; ++n, ++received) {
      const auto sample = batch.records.subspan(n * sample_size, sample_size);
      wrong += batch.results[n] != nearest_on_host(sample, references) ? 1U : 0U;
    }
  };

  matcher stream({.record_size = sample_size, .batch_size = 1024},
                 nearest_on(perch::default_device(), references), check);
  std::vector<std::thread> producers;
  for (unsigned seed = 1; seed <= 4; ++seed) {
    producers.emplace_back([&stream, seed] {
      const std::vector<std::uint8_t> samples = random_rows(1000, seed);
      for (std::size_t at = 0; at < samples.size(); at += sample_size) {
        stream.push(std::span(samples).subspan(at, sample_size));
      }
    });
  }
  for (std::thread& producer : producers) {
    producer.join();
  }
  stream.close();

  std::cout << received << " samples matched, " << wrong << " unlike the host's loop\n";
  return received == 4000 && wrong == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
