R"cl(
// A work-item sends another group a NUMBER, in words of 64 bits that lie WORD_STRIDE apart. Each
// has 32 bits of the number, and a header that differs from that of the word before it in the same
// mailbox, so no fence is needed. Mailboxes start as zeros.

#define WORDS (((int)sizeof(NUMBER) + 3) / 4)
#define SENT 1  // The header for a mailbox that is used once.

typedef union {
  uint words[WORDS];
  NUMBER whole;
} in_words;

INLINE void send(global volatile ulong* mailbox, uint header, NUMBER value) {
  in_words sent = {{0}};
  sent.whole = value;
  UNROLLED for (int n = 0; n < WORDS; ++n) {
    mailbox[n * WORD_STRIDE] = upsample(header, sent.words[n]);
  }
}

// Waits for a message whose `header` has the `tag` in the bits of `mask`.
INLINE NUMBER receive_with(global volatile ulong* mailbox, uint tag, uint mask, uint* header) {
  in_words received;
  for (bool is_stale = true; is_stale;) {
    is_stale = false;
    UNROLLED for (int n = 0; n < WORDS; ++n) {
      const ulong word = mailbox[n * WORD_STRIDE];
      *header = word >> 32;
      received.words[n] = word;
      is_stale |= (*header & mask) != tag;
    }
  }
  return received.whole;
}

INLINE NUMBER receive(global volatile ulong* mailbox, uint tag) {
  uint header;
  return receive_with(mailbox, tag, UINT_MAX, &header);
}
)cl"
