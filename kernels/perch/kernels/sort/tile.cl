R"cl(
// Orders a tile of keys by one digit, stably, in a group of a GPU.
//
// A team of 32 work-items takes a run of the tile in ITEMS rounds. In each round its members find
// their peers, who have the same digit, and count them into the team's tally. There are as many
// digits as work-items, so each work-item then sums one digit's tallies over the teams.

#define TEAM 32
#define TEAMS (GROUP / TEAM)
#define TILE (GROUP * ITEMS)
#define SCAN_BLOCK 16
#define FOR_ITEMS(n) UNROLLED for (uint n = 0; n < ITEMS; ++n)

typedef struct {
  key keys[TILE];
  position positions[TILE];
  position sums[GROUP], block_sums[GROUP / SCAN_BLOCK];
  ushort tallies[TEAMS][DIGITS];
#if !BALLOTS
  uint peers[TEAMS][DIGITS];
#endif
} workspace;

// Where in the tile a work-item's key number `n` lies.
INLINE uint own_index(uint n) {
  const uint item = get_local_id(0);
  return item / TEAM * (TEAM * ITEMS) + n * TEAM + item % TEAM;
}

// The sum of `own` over the work-items before this one.
INLINE position sum_before(local workspace* shared, position own) {
  const uint item = get_local_id(0), block = item / SCAN_BLOCK;
  position sum = 0;
  shared->sums[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (uint n = 0; n < SCAN_BLOCK; ++n) {
    const position other = shared->sums[block * SCAN_BLOCK + n];
    sum += n < item % SCAN_BLOCK ? other : 0;
  }
  if (item % SCAN_BLOCK == SCAN_BLOCK - 1) {
    shared->block_sums[block] = sum + own;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (uint n = 0; n < GROUP / SCAN_BLOCK; ++n) {
    const position other = shared->block_sums[n];
    sum += n < block ? other : 0;
  }
  return sum;
}

#if BALLOTS

// A team is one of NVIDIA's warps, which votes on each bit of the digit.
#define FOR_ROUNDS(n) FOR_ITEMS(n)
#define TEAM_BARRIER() asm volatile("bar.warp.sync -1;" ::: "memory")

INLINE uint find_peers(local workspace* shared, uint digit) {
  uint peers = ~0u;
  UNROLLED for (uint bit = 0; bit < DIGIT_BITS; ++bit) {
    uint alike;
    asm volatile(
        "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1;"
        "  @!set not.b32 %0, %0; }"
        : "=r"(alike)
        : "r"(digit & 1u << bit));
    peers &= alike;
  }
  return peers;
}

INLINE void forget_peers(local workspace* shared, uint team, uint digit) {}

#else

#define FOR_ROUNDS(n) for (uint n = 0; n < ITEMS; ++n)
#define TEAM_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)

INLINE uint find_peers(local workspace* shared, uint digit) {
  const uint item = get_local_id(0);
  atomic_or(&shared->peers[item / TEAM][digit], 1u << item % TEAM);
  TEAM_BARRIER();
  return shared->peers[item / TEAM][digit];
}

INLINE void forget_peers(local workspace* shared, uint team, uint digit) {
  shared->peers[team][digit] = 0;
}

#endif

// Replaces the digit of each of a work-item's keys by the key's index in the ordered tile. Gives
// the first index there of the digit that is the work-item's own number.
INLINE uint rank_digits(local workspace* shared, uint* digits) {
  const uint item = get_local_id(0), team = item / TEAM, lower_members = (1u << item % TEAM) - 1;
  UNROLLED for (uint t = 0; t < TEAMS; ++t) {
    shared->tallies[t][item] = 0;
    forget_peers(shared, t, item);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // The rank within the team stands above the digit, which saves a register for each key.
  FOR_ROUNDS(n) {
    const uint digit = digits[n], peers = find_peers(shared, digit);
    const uint earlier = shared->tallies[team][digit];
    const uint rank = earlier + popcount(peers & lower_members);
    TEAM_BARRIER();
    if (peers >> item % TEAM == 1) {
      shared->tallies[team][digit] = rank + 1;
      forget_peers(shared, team, digit);
    }
    TEAM_BARRIER();
    digits[n] |= rank << DIGIT_BITS;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  uint in_earlier_teams[TEAMS], count = 0;
  UNROLLED for (uint t = 0; t < TEAMS; ++t) {
    in_earlier_teams[t] = count;
    count += shared->tallies[t][item];
  }
  const uint first = sum_before(shared, count);
  UNROLLED for (uint t = 0; t < TEAMS; ++t) {
    shared->tallies[t][item] = first + in_earlier_teams[t];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  FOR_ITEMS(n) { digits[n] = shared->tallies[team][digits[n] % DIGITS] + digits[n] / DIGITS; }
  return first;
}
)cl"
