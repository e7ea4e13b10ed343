#include <perch/generators.hpp>
#include <perch/vector.hpp>

extern "C" [[gnu::visibility("default")]] const void* fill_with_twos(perch::vector<float>* x) {
  *x = perch::scalar_vector<float>(3, 2);
  return &perch::devices();
}
