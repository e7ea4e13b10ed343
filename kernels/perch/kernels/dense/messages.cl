R"cl(
// A warp sends other groups a number for each of its work-items, in words of 64 bits. Each has 32
// bits of the number, and a header that differs from that of the word before it, so no fence is
// needed. The mailboxes start as zeros, after two words that are left for other uses. Two sets of
// them can take turns.

#define WORDS ((int)sizeof(number) / 4)
#define MAILBOX(step, box, boxes) \
  (mailboxes_data + 2 + ((step) % 2 * (boxes) + (box)) * WORDS * LEAF + ITEM % WARP)

typedef union {
  number whole;
  uint words[WORDS];
} in_words;

INLINE void send(global volatile ulong* mailbox, uint header, number value) {
  const in_words sent = {value};
  UNROLLED for (int n = 0; n < WORDS; ++n) { mailbox[n * LEAF] = upsample(header, sent.words[n]); }
}

// Waits for a message whose `header` has the `tag` in the bits of `mask`.
INLINE number receive(global volatile ulong* mailbox, uint tag, uint mask, uint* header) {
  in_words received;
  for (bool is_stale = true; is_stale;) {
    is_stale = false;
    UNROLLED for (int n = 0; n < WORDS; ++n) {
      const ulong word = mailbox[n * LEAF];
      *header = word >> 32;
      received.words[n] = word;
      is_stale |= (*header & mask) != tag;
    }
  }
  return received.whole;
}
)cl"
