// Step 2 of docs/tutorial.md: expressions, views and reductions.
#include <perch/perch.hpp>

#include <iostream>

int main() {
  perch::matrix<float> samples{{1, 10}, {2, 20}, {6, 30}};

  const perch::vector<float> means = mean(samples, perch::each_column);
  const auto centred = samples - as_rows(means);
  std::cout << explain(samples, element_max(centred, 0.f));
  samples = element_max(centred, 0.f);

  column(samples, 1) *= 2;
  const float total = sum(samples);
  std::cout << samples << " adds up to " << total << '\n';
  return total == 23 ? 0 : 1;
}
