#include <perch/generators.hpp>
#include <perch/vector.hpp>

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED PERCH_VISIBLE
#endif

extern "C" EXPORTED const void* fill_with_twos(perch::vector<float>* x) {
  *x = perch::scalar_vector<float>(3, 2);
  return &perch::devices();
}

/// For a program that knows nothing of Perch. It leaves work in flight.
extern "C" EXPORTED float use_alone() {
  static perch::vector<float> own = perch::scalar_vector<float>(1 << 20, 2);
  const float first = own(0);
  own = perch::scalar_vector<float>(1 << 20, 3);
  return first;
}
