/// \file
/// The bodies of order and selection.
#pragma once

#include <perch/backend/operations/sort/by_label.ipp>
#include <perch/backend/operations/sort/compress.ipp>
#include <perch/backend/operations/sort/operation.ipp>
#include <perch/backend/operations/sort/quantile.ipp>
#include <perch/order/keys.ipp>
#include <perch/order/labels.ipp>
#include <perch/order/mask.ipp>
