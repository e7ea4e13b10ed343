/// \file
/// `perch::error` and the exceptions that derive from it.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/backend/error.hpp>

#include <perch/backend/restore_macros.hpp>
