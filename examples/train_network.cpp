// Trains a network with one hidden layer to tell which points lie inside a circle. The step of
// gradient descent is recorded once, and each replay launches its kernels without planning them.
#include <perch/perch.hpp>

#include <cstddef>
#include <exception>
#include <iostream>
#include <random>
#include <vector>

namespace {

using matrix = perch::matrix<float>;
using vector = perch::vector<float>;

constexpr std::size_t hidden = 16;

/// A row for each point of a square, and a label of 1 for those inside the circle and -1 for
/// others.
struct labelled_points {
  labelled_points(std::size_t count, unsigned seed) : points(count, 2), labels(count) {
    std::mt19937 engine(seed);
    std::uniform_real_distribution<float> side(-2, 2);
    std::vector<float> coordinates;
    std::vector<float> signs;
    for (std::size_t i = 0; i < count; ++i) {
      const float x = side(engine);
      const float y = side(engine);
      coordinates.insert(coordinates.end(), {x, y});
      signs.push_back(x * x + y * y < 2.5F ? 1 : -1);
    }
    perch::copy(coordinates, points);
    perch::copy(signs, labels);
  }

  matrix points;
  vector labels;
};

struct network {
  matrix weights = perch::random_normal<float>(2, hidden, 1);
  vector biases = perch::random_normal<float>(hidden, 2);
  vector output_weights = vector(hidden);

  [[nodiscard]] matrix activations(const matrix& points) const {
    return element_tanh(prod(points, weights) + as_rows(biases));
  }

  /// One step down the gradient of the logistic loss, log(1 + exp(-label * output)).
  void learn(const labelled_points& data, const perch::scalar<float>& rate) {
    const matrix H = activations(data.points);
    const vector margins = element_prod(data.labels, prod(H, output_weights));
    const vector pull = element_div(data.labels, 1.F + element_exp(margins));
    const matrix hidden_pull =
        element_prod(outer_prod(pull, output_weights), 1.F - element_prod(H, H));
    output_weights += rate * prod(pull, H);
    weights += rate * prod(trans(data.points), hidden_pull);
    biases += rate * column_sum(hidden_pull);
  }

  [[nodiscard]] std::size_t mistakes(const labelled_points& data) const {
    const vector outputs = prod(activations(data.points), output_weights);
    return data.labels.size() - count(element_prod(outputs, data.labels) > 0);
  }
};

}  // namespace

int main() try {
  constexpr std::size_t samples = 512;
  const labelled_points training(samples, 1);
  const labelled_points unseen(samples, 2);
  network model;

  // A recording keeps a host number for good, but reads a device scalar at every replay.
  perch::scalar<float> rate(1.F / samples);
  const auto step = perch::record([&] { model.learn(training, rate); });

  std::size_t mistakes = samples;
  for (int round = 1; round <= 4; ++round) {
    for (int replay = 0; replay < 150; ++replay) {
      step();
    }
    rate *= 0.8F;
    mistakes = model.mistakes(unseen);
    std::cout << "Round " << round << ": " << mistakes << " of " << samples
              << " unseen points are labelled wrongly\n";
  }
  std::cout << "A step takes " << explain(step).kernels.size() << " kernels\n";
  return mistakes < samples / 10 ? 0 : 1;  // Guessing would get half of them wrong.
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
