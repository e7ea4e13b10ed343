R"cl(
// Running sums that read each element once, on a GPU whose groups may wait for each other. A chunk
// has RUN elements for each worker, and waits in local memory for the totals of the chunks before
// it.
//
// Chunks are handed out in order, so a group waits only for those that have started. Their numbers
// are written in base WORKERS. One that ends in k highest digits posts the total of the last
// WORKERS^k chunks. So a worker needs one post for each digit, and no sum depends on timing.

#define POST(number) \
  (posts + 1 + ((own.line / LINES * chunks + (number)) * LINES + LINE_IN_GROUP) * WORDS)

// The group's sum of the posts for the digits of a chunk's number, from those that count `*span`
// chunks on. With `only_highest`, it stops at the first digit that is not the highest.
INLINE BODY look_back(share own, uint* span, bool only_highest, ulong chunks, global ulong* posts,
                      local BODY* sums) {
  BODY sum = ZERO, total;
  ROLLED for (uint rest = own.number / *span;
              only_highest ? rest % WORKERS == WORKERS - 1 : rest > 0; rest /= WORKERS) {
    if (WORKER < rest % WORKERS) {
      sum += receive(POST((rest - rest % WORKERS + WORKER + 1) * *span - 1), SENT);
    }
    *span *= WORKERS;
  }
  sum_before(sums, sum, &total);
  return total;
}

// The first word counts the groups that have started.
KERNEL clear_posts(ulong words, global ulong* posts BODY_PARAMETERS RESULT_PARAMETERS) {
  if (get_global_id(0) < words) {
    posts[get_global_id(0)] = 0;
  }
}

// The padding keeps the workers' runs off each other's banks.
#define OF_WORKER(worker, n) held[(ITEM + ((worker) - WORKER) * NEXT_WORKER) * (RUN + 1) + (n)]
#define HELD(position) OF_WORKER((position) / RUN, (position) % RUN)

// `posts` is null if a line has only one chunk.
KERNEL scan_in_one_pass(ulong lines, ulong length, ulong chunks,
                        global ulong* posts BODY_PARAMETERS RESULT_PARAMETERS) {
  local BODY held[GROUP * (RUN + 1)], sums[2 * GROUP];
  local uint ticket;
  if (ITEM == 0) {
    ticket = posts ? atomic_inc((global uint*)posts) : get_group_id(0);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint bands = (lines + LINES - 1) / LINES;
  const share own = share_of(ticket % bands, ticket / bands, lines, length, WORKERS * RUN);
  const uint count = own.own_end - own.start;

  ROLLED for (uint first = WORKER; first < WORKERS * RUN; first += WORKERS * AT_ONCE) {
    BODY loaded[AT_ONCE];
    ulong position = own.start + first;
    UNROLLED for (uint n = 0; n < AT_ONCE; ++n, position += WORKERS) {
      loaded[n] = first + n * WORKERS < count
                      ? body_compute(AT(position), 1 BODY_ARGUMENTS).value[0]
                      : ZERO;
    }
    UNROLLED for (uint n = 0; n < AT_ONCE; ++n) { HELD(first + n * WORKERS) = loaded[n]; }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  BODY running = ZERO, total;
  UNROLLED for (uint n = 0; n < RUN; ++n) { running += OF_WORKER(WORKER, n); }
  const BODY before = sum_before(sums, running, &total);

  uint span = 1;
  const BODY near = look_back(own, &span, true, chunks, posts, sums);
  if (WORKER == 0 && own.number + 1 < chunks) {
    send(POST(own.number), SENT, near + total);
  }
  const BODY earlier = look_back(own, &span, false, chunks, posts, sums) + near;

  running = ZERO;
  UNROLLED for (uint n = 0; n < RUN; ++n) {
    const BODY next = running + OF_WORKER(WORKER, n);
    OF_WORKER(WORKER, n) = earlier + (BODY)(before + (EXCLUSIVE ? running : next));
    running = next;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  _Pragma("unroll 4") for (uint n = WORKER; n < count; n += WORKERS) {
    result_store(result_compute(HELD(n), AT(own.start + n), 1 RESULT_ARGUMENTS), AT(own.start + n),
                 1 RESULT_ARGUMENTS);
  }
}
)cl"
