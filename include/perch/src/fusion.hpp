/// \file
/// The bodies of `fuse` and `record`.
#pragma once

#include <perch/evaluation/fusion/together.ipp>
