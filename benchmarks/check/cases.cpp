#include "cases.hpp"

namespace checks {

std::vector<check_case> all_cases() {
  std::vector<check_case> all;
  // What others build on comes first, so that the first failure is nearest to the cause.
  for (const auto& some : {transfer_cases(), statement_cases(), product_cases(), order_cases(),
                           signal_cases(), dense_cases(), sparse_cases()}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

}  // namespace checks
