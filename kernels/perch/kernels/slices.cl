R"cl(
// Lets a launch be cut into slices of its groups, without the kernel's knowing. Perch's kernels
// have one dimension, so a slice carries its first group in the offset of a second, and the number
// of all groups in that of a third. Both are 0 in a launch that is whole.

size_t perch_group_id(void) { return get_group_id(0) + get_global_offset(1); }

size_t perch_groups(void) {
  return get_global_offset(2) != 0 ? get_global_offset(2) : get_num_groups(0);
}

#undef get_group_id
#undef get_num_groups
#undef get_global_id
#undef get_global_size
#define get_group_id(dimension) perch_group_id()
#define get_num_groups(dimension) perch_groups()
#define get_global_id(dimension) (perch_group_id() * get_local_size(0) + get_local_id(0))
#define get_global_size(dimension) (perch_groups() * get_local_size(0))
)cl"
