/// \file
/// The bodies of the planner and of the operations that every statement may use.
#pragma once
