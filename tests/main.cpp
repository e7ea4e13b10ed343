#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "run_cases.hpp"
#include "three_devices.hpp"

int main(int argc, char** argv) {
  test::ask_for_three_devices();
  return test::run_cases(argc, argv);
}
