R"cl(
// A group raises a counter once it has stored its results, and those that need them wait for that.

// Waits until two counters have reached `least`, and gives the lower. The whole group must call
// this.
INLINE int await_counts(global uint* first, global uint* second, int least, local int* seen) {
  if (ITEM < 2) {
    global uint* const counter = ITEM == 0 ? first : second;
    int count;
    do {
#if NVIDIA
      asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(counter) : "memory");
#else
      count = atomic_add(counter, 0);
#endif
    } while (count < least);
    seen[ITEM] = count;
  }
  SYNC;
  const int count = min(seen[0], seen[1]);
  SYNC;
  return count;
}

// For one work-item, after a barrier that follows the group's stores.
INLINE void raise_count(global uint* counter, int count) {
#if NVIDIA
  asm volatile("st.release.gpu.global.u32 [%0], %1;" ::"l"(counter), "r"(count) : "memory");
#else
  atomic_xchg(counter, count);
#endif
}

INLINE void post_count(global uint* counter, int count) {
  SYNC;
  if (ITEM == 0) {
    raise_count(counter, count);
  }
}
)cl"
