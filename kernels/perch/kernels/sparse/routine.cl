R"cl(
// What the kernels that build and solve with sparse matrices share. Their elements are of type
// NUMBER, and their indices have 32 bits.

#define NONE UINT_MAX
#define INDICES global const uint*

typedef NUMBER number;
typedef REAL real;

// Shares the numbers below `count` among the work-items: runs on a CPU, and turns on a GPU.
#if ON_CPU
#define FOR_EACH(i, count)                                                    \
  for (ulong i = (count) * get_global_id(0) / get_global_size(0),             \
             i##_end = (count) * (get_global_id(0) + 1) / get_global_size(0); \
       i < i##_end; ++i)
#else
#define FOR_EACH(i, count) for (ulong i = get_global_id(0); i < (count); i += get_global_size(0))
#endif

#define FOR_ROW(k, starts, i) for (uint k = starts[i], k##_end = starts[(i) + 1]; k < k##_end; ++k)

// The first position from `first` on whose element is not below `key`, or else `end`.
INLINE uint first_not_below(INDICES sorted, uint first, uint end, uint key) {
  while (first < end) {
    const uint middle = first + (end - first) / 2;
    if (sorted[middle] < key) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}
)cl"
