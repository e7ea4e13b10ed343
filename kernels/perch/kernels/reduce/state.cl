R"cl(
// What a reduction keeps while it runs. Each lane is a reduction of its own. A reducer's file
// follows this one, and defines nothing(), from(values), merge(a, b) and conclude(state, n). It
// may redefine MERGE_IN_ORDER(a, b) as a quicker way, for an `a` that comes before `b`. That `a` is
// not empty, unless it is NOTHING_BEFORE the first state, which is then redefined too.
//
// MERGED_QUICKLY may offer a GPU a way for several values at once, and says whether it took them.
// Of `count` values, which lie `step` apart, it takes those that are short of `end`.

#define MERGE_IN_ORDER merge
#define NOTHING_BEFORE(first) nothing()
#define MERGED_QUICKLY(total, values, count, step, end) false
#define STATE_PARTS (PARTS_EACH * BODY_COUNT)

// A spare part fills the gap before a counter, for which NVIDIA's compiler would copy every state
// through memory.
#define SPARE_PARTS (HAS_COUNTER && sizeof(BODY) * STATE_PARTS % 8 != 0)

typedef struct {
  BODY part[STATE_PARTS + SPARE_PARTS];
#if HAS_COUNTER
  u64 counter;
#endif
} state;
)cl"
