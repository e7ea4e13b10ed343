R"cl(
// Defines SUB_GROUPS if the compiler has them. Kernels assume nothing of their size, nor of which
// work-items form one, so only a total over a whole group can use them.

#if defined(cl_khr_subgroups) && __OPENCL_C_VERSION__ >= 200
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define SUB_GROUPS
#elif defined(cl_intel_subgroups)
#define SUB_GROUPS
#endif

#define LEADS_SUB_GROUP (get_sub_group_local_id() == 0)
#define FOR_LATER_SUB_GROUPS(n) for (uint n = 1; n < get_num_sub_groups(); ++n)
)cl"
