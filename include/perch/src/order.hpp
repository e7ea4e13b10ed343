/// \file
/// The bodies of order and selection.
#pragma once

#include <perch/backend/operations/sort/operation.ipp>
#include <perch/order/keys.ipp>
