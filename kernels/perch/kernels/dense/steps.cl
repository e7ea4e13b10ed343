R"cl(
// For kernels that take many steps in one launch, each of which needs what all groups made of the
// one before. A launch runs the steps from `first_step` to `end_step`. Several groups can take
// several steps only on NVIDIA, where they can wait for each other.

#define STEP_PARAMETERS \
  ulong first_step, ulong end_step, ulong earlier_arrivals, ARRAY(uint, arrivals)
#define GROUPS ((int)get_num_groups(0))

// Waits until the group's work-items are here and, `with_others`, until `total` groups have
// arrived.
INLINE void grid_barrier(bool with_others, global uint* arrivals, uint total) {
  SYNC;
#if NVIDIA
  if (with_others && ITEM == 0) {
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(arrivals) : "memory");
    uint seen;
    do {
      asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(arrivals) : "memory");
    } while ((int)(seen - total) < 0);
  }
  SYNC;
#endif
}

#define GRID_BARRIER_BEFORE(step)                                \
  grid_barrier((step) > first_step && GROUPS > 1, arrivals_data, \
               earlier_arrivals + ((step) - first_step) * GROUPS)
)cl"
