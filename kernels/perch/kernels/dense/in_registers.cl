R"cl(
// For panels that lie in the registers of their groups, of ROW_GROUP work-items. Each of those has
// a line of LEAF elements that are neighbours in memory.

#define ROW_WARPS (ROW_GROUP / WARP)
#define FOR_LINE(n) UNROLLED_ON_GPU() for (int n = 0; n < LEAF; ++n)

// Lines pass through local memory, a piece at a time, to be read and written along memory.
// More than 8 floats would spill Intel's registers.
#define PIECE (!NVIDIA && sizeof(number) == 4 ? 8 : 64 / (int)sizeof(number))
#define ALL_PIECES (ROW_GROUP * (PIECE + 1))
#define IN_PIECE(pieces, line, k) pieces[(line) * (PIECE + 1) + (k)]
#define FOR_PIECES(first) UNROLLED for (int first = 0; first < LEAF; first += PIECE)
#define FOR_PIECE(n) UNROLLED for (int n = 0; n < PIECE; ++n)
#define PIECE_LINE(n) (ITEM / PIECE + (n) * (ROW_GROUP / PIECE))

// In these two, `element` and `exists` are expressions for the element `k` of work-item `line`.
#define LOAD_LINES(x, pieces, element, exists)                                     \
  FOR_PIECES(first) FOR_PIECE(n) {                                                 \
    const int line = PIECE_LINE(n), k = first + ITEM % PIECE;                      \
    x[first + n] = (exists) ? element : ZERO;                                      \
  }                                                                                \
  FOR_PIECES(first) {                                                              \
    FOR_PIECE(n) { IN_PIECE(pieces, PIECE_LINE(n), ITEM % PIECE) = x[first + n]; } \
    SYNC;                                                                          \
    FOR_PIECE(n) { x[first + n] = IN_PIECE(pieces, ITEM, n); }                     \
    SYNC;                                                                          \
  }

#define STORE_LINES(x, pieces, element, exists)                 \
  FOR_PIECES(first) {                                           \
    SYNC;                                                       \
    FOR_PIECE(n) { IN_PIECE(pieces, ITEM, n) = x[first + n]; }  \
    SYNC;                                                       \
    FOR_PIECE(n) {                                              \
      const int line = PIECE_LINE(n), k = first + ITEM % PIECE; \
      if (exists) {                                             \
        element = IN_PIECE(pieces, line, ITEM % PIECE);         \
      }                                                         \
    }                                                           \
  }
)cl"
