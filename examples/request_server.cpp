// A service that many client threads call at once, and that answers on all devices. Only the queue
// of requests has a lock. The model is read by every worker, so it moves to each device once.
#include <perch/perch.hpp>

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <future>
#include <iostream>
#include <mutex>
#include <optional>
#include <random>
#include <thread>
#include <utility>
#include <vector>

namespace {

constexpr std::size_t inputs = 96;
constexpr std::size_t outputs = 64;
using numbers = std::vector<float>;

struct request {
  numbers input;
  std::promise<numbers> answer;
};

class request_queue {
 public:
  void push(request next) {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(std::move(next));
    changed_.notify_one();
  }

  /// Waits for a request. Gives none once the queue is closed and empty.
  std::optional<request> pop() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_closed_ || !waiting_.empty(); });
    if (waiting_.empty()) {
      return std::nullopt;
    }
    request next = std::move(waiting_.front());
    waiting_.pop_front();
    return next;
  }

  void close() {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<request> waiting_;
  bool is_closed_ = false;
};

/// Answers each input x with tanh(weights x), on whichever device is free first.
class server {
 public:
  explicit server(const numbers& weights) {
    perch::copy(weights, weights_);
    // While one worker of a device waits for a transfer, the other can launch.
    for (const perch::device device : perch::devices()) {
      workers_.emplace_back(&server::serve, this, device);
      workers_.emplace_back(&server::serve, this, device);
    }
  }

  ~server() {
    requests_.close();
    for (std::thread& worker : workers_) {
      worker.join();
    }
  }

  std::future<numbers> ask(numbers input) {
    request next{std::move(input), {}};
    std::future<numbers> answer = next.answer.get_future();
    requests_.push(std::move(next));
    return answer;
  }

 private:
  void serve(perch::device device) {
    perch::vector<float> x(inputs, device);
    perch::vector<float> y(outputs, device);
    while (std::optional<request> next = requests_.pop()) {
      try {
        numbers output(outputs);
        perch::copy(next->input, x);
        y = element_tanh(prod(weights_, x));
        perch::copy(y, output);
        next->answer.set_value(std::move(output));
      } catch (...) {
        next->answer.set_exception(std::current_exception());  // Only this request fails.
      }
    }
  }

  perch::matrix<float> weights_ = perch::matrix<float>(outputs, inputs);
  request_queue requests_;
  std::vector<std::thread> workers_;
};

numbers random_numbers(std::size_t count, std::mt19937& engine) {
  std::uniform_real_distribution<float> small(-0.5F, 0.5F);
  numbers drawn(count);
  std::ranges::generate(drawn, [&] { return small(engine); });
  return drawn;
}

bool is_right(const numbers& answer, const numbers& weights, const numbers& input) {
  for (std::size_t i = 0; i < outputs; ++i) {
    float total = 0;
    for (std::size_t j = 0; j < inputs; ++j) {
      total += weights[i * inputs + j] * input[j];
    }
    const bool is_close = std::abs(answer[i] - std::tanh(total)) < 1e-5F;
    if (!is_close) {
      return false;
    }
  }
  return true;
}

bool is_refused(std::future<numbers> answer) {
  try {
    answer.get();
    return false;
  } catch (const perch::shape_error& failure) {
    std::cout << "A request of the wrong size is refused: " << failure.what() << '\n';
    return true;
  }
}

}  // namespace

int main() try {
  constexpr unsigned clients = 16;
  constexpr unsigned requests_each = 25;
  std::mt19937 engine(clients);
  const numbers weights = random_numbers(outputs * inputs, engine);
  server service(weights);
  const bool refuses = is_refused(service.ask(numbers(inputs + 1)));

  const auto client = [&](unsigned seed) {
    std::mt19937 own_engine(seed);
    unsigned right = 0;
    for (unsigned number = 0; number < requests_each; ++number) {
      const numbers input = random_numbers(inputs, own_engine);
      right += is_right(service.ask(input).get(), weights, input) ? 1U : 0U;
    }
    return right;
  };
  std::vector<std::future<unsigned>> counts(clients);
  for (unsigned seed = 0; seed < clients; ++seed) {
    counts[seed] = std::async(std::launch::async, client, seed);
  }
  unsigned right = 0;
  for (std::future<unsigned>& count : counts) {
    right += count.get();
  }

  std::cout << right << " of " << clients * requests_each << " answers agree with the host's\n";
  for (const perch::device device : perch::devices()) {
    std::cout << device.name() << ": " << device.stats().kernel_launches << " launches, "
              << device.stats().migrations << " migrations\n";
  }
  return refuses && right == clients * requests_each ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
