// The bodies that other_unit.cpp needs, which the header-only units have too.
#include <perch/src/engine.hpp>
#include <perch/src/runtime.hpp>
