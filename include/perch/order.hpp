/// \file
/// Order and selection: sorting, the greatest few, quantiles, sums by label and masks.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/order/keys.hpp>
#include <perch/order/labels.hpp>
#include <perch/order/mask.hpp>
#include <perch/order/quantile.hpp>
#include <perch/order/sort.hpp>

#ifndef PERCH_SEPARATE_COMPILATION
#include <perch/src/order.hpp>
#endif

#include <perch/backend/restore_macros.hpp>
