// Statements that must not compile. With PERCH_MISTAKES defined, the test expects from each the
// message beside it, as its only error.
#include <perch/perch.hpp>

#include <list>
#include <vector>

struct operands {
  perch::matrix<float> a;
  perch::vector<float> x;
  const perch::vector<double> y;
  perch::vector<int> n;
  perch::compressed_matrix<float> sparse;
  std::vector<float> host;
  std::list<float> scattered;

#ifdef PERCH_MISTAKES
  void mistakes() {
    a = a * a;                           // use prod for the matrix product, element_prod
    x = x / x;                           // use element_div
    x = x + y;                           // different element types
    a = a + x;                           // a vector cannot meet a matrix
    a = x;                               // the two sides must both be
    (void)prod(x, x);                    // use inner_prod or outer_prod
    (void)norm_2(a);                     // use norm_frobenius
    n = 0.5 * n;                         // a floating-point number needs
    n = element_exp(n);                  // not defined for the operands
    project(y, perch::range(0, 1)) = y;  // is read-only
    x = solve(sparse, x);                // a sparse system needs a method
    x = 0;                               // assign a scalar_vector
    x = host;                            // use copy
    a[0][1] = 2;                         // write A
    perch::copy(host, y);                // a target that is not const
    perch::copy(x, scattered);           // a contiguous range
  }
#endif
};
