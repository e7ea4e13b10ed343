/// \file
/// The bodies of this folder's headers, for the system at hand.
#pragma once

#include <perch/backend/os/draft.ipp>
#include <perch/backend/os/output_file.ipp>

#ifdef _WIN32
#include <perch/backend/os/windows/descriptor.ipp>
#include <perch/backend/os/windows/environment.ipp>
#include <perch/backend/os/windows/folder.ipp>
#include <perch/backend/os/windows/mapping.ipp>
#include <perch/backend/os/windows/memory.ipp>
#include <perch/backend/os/windows/output_file.ipp>
#include <perch/backend/os/windows/private_folder.ipp>
#include <perch/backend/os/windows/this_program.ipp>
#else
#include <perch/backend/os/posix/descriptor.ipp>
#include <perch/backend/os/posix/environment.ipp>
#include <perch/backend/os/posix/folder.ipp>
#include <perch/backend/os/posix/mapping.ipp>
#include <perch/backend/os/posix/memory.ipp>
#include <perch/backend/os/posix/output_file.ipp>
#include <perch/backend/os/posix/private_folder.ipp>
#include <perch/backend/os/posix/this_program.ipp>
#endif
