// A program that knows nothing of Perch, as an interpreter, and must still end once a plugin has
// used it.
#include "../process/loaded_plugin.hpp"

int main(int argc, char** argv) {
  return argc == 2 && test::loaded_plugin(argv[1]).function<float()>("use_alone")() == 2 ? 0 : 1;
}
