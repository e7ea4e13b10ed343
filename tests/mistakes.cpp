// Statements that must not compile. With PERCH_MISTAKES defined, the test expects their messages.
#include <perch/perch.hpp>

void mistakes([[maybe_unused]] perch::matrix<float>& a, [[maybe_unused]] perch::vector<float>& x,
              [[maybe_unused]] const perch::vector<double>& y,
              [[maybe_unused]] perch::vector<int>& n) {
#ifdef PERCH_MISTAKES
  a = a * a;
  x = x + y;
  a = a + x;
  a = x;
  n = 0.5 * n;
  n = element_exp(n);
  project(y, perch::range(0, 1)) = y;
#endif
}
