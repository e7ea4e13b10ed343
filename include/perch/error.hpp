/// \file
/// `perch::error` and the exceptions that derive from it.
#pragma once

#include <perch/backend/error.hpp>
