/// \file
/// The bodies of the adjoint and of multigrid for partitioned and distributed sparse matrices.
#pragma once

#include <perch/distributed/common/divided_amg.ipp>
#include <perch/distributed/common/divided_sparse.ipp>
