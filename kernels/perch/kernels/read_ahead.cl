R"cl(
// Asks a CPU's memory for the body's operands before they are needed. Its own prefetcher falls
// behind as soon as a loop does more with an element than add it.

#define AHEAD 1024  // Elements.

// From an element to the one that is asked for in its turn.
typedef struct {
  ulong down, across;
  ulong slant;  // Further across for each row, since rows may share their lines of the cache.
} lead;

// For a tile that is read from left to right, so many rows `together`.
INLINE lead lead_for(ulong height, ulong width, ulong together) {
  lead made = {0, 0, 0};
  if (together == 1 && (height == 1 || width > 4 * AHEAD)) {
    made.across = AHEAD;
  } else if (height <= together) {
    made.across = AHEAD / 4;
    made.slant = (LANES + height - 1) / height;
  } else {
    made.down = ((AHEAD + width - 1) / width + together - 1) / together * together;
  }
  return made;
}

#define READ_AHEAD(data) \
  PREFETCH(data + data##_at.offset + i * data##_at.down + j * data##_at.across);

INLINE void read_ahead(ulong i, ulong j, lead by BODY_PARAMETERS) {
  j += by.across + i % LANES * by.slant;
  i += by.down;
  BODY_MOVING_LOADS(READ_AHEAD)
}
)cl"
