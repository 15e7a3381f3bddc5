#include "collectd/trace/lane.h"

#include <stdlib.h>
#include <string.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#define LONGEST_RECORD (1 + TRACE_MOST_COUNTS)

struct lane *lane_create(const struct pool *pool, uint32_t thread, uint64_t image,
                         trace_records *sealed)
{
    struct lane *lane = must_calloc(1, sizeof *lane);
    lane->pool = pool;
    lane->strand = &pool->strands[thread];
    lane->place = lane->strand->places[load_acquire(&lane->strand->valid_place) & 1];
    lane->packer = (struct packer){
        .sealed = sealed,
        .image = image,
        .root = load_relaxed(&lane->strand->root),
        .chunk = {.thread = thread, .after = lane->place.taken + lane->place.dropped},
    };
    return lane;
}

void lane_destroy(struct lane *lane)
{
    free(lane->packer.bytes);
    free(lane);
}

/* 0 for a word that starts no record. */
ALWAYS_INLINE uint32_t length_of(uint64_t word)
{
    enum pool_kind kind = pool_kind_of(word);
    uint32_t detail = pool_detail_of(word);
    switch (kind) {
    case POOL_COUNTS:
        return detail <= TRACE_MOST_COUNTS ? 1 + detail : 0;
    case POOL_MESSAGE:
        return detail >= TRACE_SEND && detail <= TRACE_COMPLETE ? 1 + POOL_MESSAGE_WORDS : 0;
    case POOL_GAP:
        return 3;
    case POOL_RESUME:
        return 2;
    default:
        return kind <= POOL_NEXT;
    }
}

ALWAYS_INLINE uint32_t events_of(enum pool_kind kind)
{
    return kind <= POOL_LEAVE_CALL || kind == POOL_COUNTS || kind == POOL_MESSAGE;
}

/* An entry, an exit or counts. */
ALWAYS_INLINE void pack_timed(struct lane *lane, const uint64_t *record)
{
    static const uint8_t kinds[] = {
        [POOL_ENTER] = TRACE_ENTER,          [POOL_LEAVE] = TRACE_LEAVE,
        [POOL_ENTER_CALL] = TRACE_ENTER,     [POOL_LEAVE_CALL] = TRACE_LEAVE,
        [POOL_ENTER_CUT] = PACKED_ENTER_CUT, [POOL_LEAVE_CUT] = PACKED_LEAVE_CUT,
    };
    uint64_t ticks = pool_ticks_of(*record, lane->place.era);
    if (unlikely(pool_kind_of(*record) == POOL_COUNTS))
        pack_counts(&lane->packer, record + 1, pool_detail_of(*record), ticks);
    else
        pack_path(&lane->packer, kinds[pool_kind_of(*record)], pool_detail_of(*record), ticks);
}

static void release_first(struct lane *lane, uint32_t words)
{
    for (uint32_t at = 0; at < words; at += length_of(lane->held[at])) {
        pack_timed(lane, &lane->held[at]);
        lane->held_events -= events_of(pool_kind_of(lane->held[at]));
    }
    if ((lane->held_count -= words))
        memmove(lane->held, lane->held + words, lane->held_count * sizeof *lane->held);
    lane->exit_at = lane->counts_at = lane->counts_end = 0;
}

void lane_release(struct lane *lane)
{
    release_first(lane, lane->held_count);
    if (lane->state == LANE_AFTER_CALL)
        lane->state = LANE_FLOWS;
}

static void hold(struct lane *lane, const uint64_t *record, uint32_t length)
{
    enum pool_kind kind = pool_kind_of(*record);
    /* Counts leave room for the exit that they belong to. */
    if (lane->held_count + length + (kind == POOL_COUNTS) > LANE_HELD_WORDS)
        lane_release(lane);
    if (kind == POOL_LEAVE_CALL) {
        lane->exit_at = lane->counts_end == lane->held_count ? lane->counts_at : lane->held_count;
        lane->exit_ticks = pool_ticks_of(*record, lane->place.era);
        lane->state = LANE_AFTER_CALL;
    } else if (lane->state == LANE_FLOWS) {
        pack_timed(lane, record);
        return;
    } else if (kind == POOL_COUNTS) {
        lane->counts_at = lane->held_count;
        lane->counts_end = lane->held_count + length;
    }
    for (uint32_t i = 0; i < length; i++)
        lane->held[lane->held_count++] = record[i];
    lane->held_events += events_of(kind);
}

/* Ticks of 0 become those of the event before. */
static void take_message(struct lane *lane, const uint64_t *record)
{
    struct trace_message message = {record[1], record[2],          record[3],
                                    record[4], (int32_t)record[5], (int32_t)(record[5] >> 32)};
    enum trace_kind kind = (enum trace_kind)pool_detail_of(*record);
    bool is_at_exit = kind >= TRACE_RECEIVE && lane->state == LANE_AFTER_CALL;
    if (is_at_exit && lane->exit_at)
        release_first(lane, lane->exit_at);
    pack_message(&lane->packer, kind, &message, is_at_exit ? lane->exit_ticks : 0);
}

static void take_gap(struct lane *lane, const uint64_t *record)
{
    lane_release(lane);
    lane->state = LANE_FLOWS;
    if (pool_kind_of(*record) == POOL_RESUME)
        pack_path(&lane->packer, PACKED_RESUME, pool_detail_of(*record), record[1]);
    else if (record[2] >= lane->place.dropped)
        pack_gap(&lane->packer, record[2] - lane->place.dropped, record[1]);
}

static void take(struct lane *lane, const uint64_t *record, uint32_t length)
{
    enum pool_kind kind = pool_kind_of(*record);
    if (kind == POOL_MESSAGE) {
        take_message(lane, record);
    } else if (kind == POOL_GAP || kind == POOL_RESUME) {
        take_gap(lane, record);
    } else if (kind == POOL_ERA) {
        lane_release(lane);
    } else if (kind == POOL_ENTER_CALL) {
        lane_release(lane);
        pack_timed(lane, record);
        lane->state = LANE_IN_CALL;
    } else {
        hold(lane, record, length);
    }
}

static void advance(struct pool_place *place, const uint64_t *record)
{
    enum pool_kind kind = pool_kind_of(*record);
    place->taken += events_of(kind);
    if (kind == POOL_ERA)
        place->era = (uint32_t)pool_ticks_of(*record, 0);
    else if (kind == POOL_GAP && record[2] > place->dropped)
        place->dropped = record[2];
}

/* Stops at `end`, at the word that leads to the next block, or where the stream makes no sense.
 * Each word is read once, since the process may change it. */
static uint32_t read_words(struct lane *lane, uint32_t at, uint32_t end, bool keeps)
{
    const uint64_t *words = lane->pool->words;
    uint64_t record[LONGEST_RECORD] = {0};
    while (at < end) {
        record[0] = load_relaxed(&words[at]);
        enum pool_kind kind = pool_kind_of(record[0]);
        if (likely(kind <= POOL_LEAVE && lane->state == LANE_FLOWS)) {
            if (likely(keeps))
                pack_timed(lane, record);
            lane->place.taken++;
            at++;
            continue;
        }
        uint32_t length = length_of(record[0]);
        if (kind == POOL_NEXT || length == 0 || length > end - at)
            break;
        for (uint32_t i = 1; i < length; i++)
            record[i] = load_relaxed(&words[at + i]);
        if (keeps)
            take(lane, record, length);
        advance(&lane->place, record);
        at += length;
    }
    return at;
}

static void keep_place(struct lane *lane, uint32_t word)
{
    uint32_t other = ~load_relaxed(&lane->strand->valid_place) & 1;
    lane->place.word = word + 1;
    lane->strand->places[other] = lane->place;
    store_release(&lane->strand->valid_place, other);
}

/* The thread that wrote the block still has it in its cache, shared with ours. A prefetch does
 * nothing for such a line, and each store would wait 100 ns if our cores are far apart. */
static void evict(const uint64_t *block)
{
#if defined(__x86_64__)
    static unsigned features;
    unsigned unused;
    if (!features && !__get_cpuid_count(7, 0, &unused, &features, &unused, &unused))
        features = ~(unsigned)bit_CLFLUSHOPT;
    for (size_t at = 0; features & bit_CLFLUSHOPT && at < POOL_BLOCK_WORDS; at += POOL_LINE_WORDS)
        __asm__ volatile("clflushopt %0" : : "m"(block[at]));
#else
    (void)block;
#endif
}

static void give_back(const struct pool *pool, uint32_t block)
{
    evict(pool->words + (size_t)block * POOL_BLOCK_WORDS);
    __atomic_fetch_and(&pool->taken[block / 64], ~(UINT64_C(1) << block % 64), __ATOMIC_RELEASE);
    __atomic_add_fetch(&pool->header->blocks_back, 1, __ATOMIC_RELEASE);
}

/* False when it has come to `head`, or cannot go on. */
static bool read_block(struct lane *lane, uint64_t head, bool keeps, size_t *words)
{
    const struct pool *pool = lane->pool;
    uint64_t from = lane->place.word
                        ? lane->place.word - 1
                        : (uint64_t)load_relaxed(&lane->strand->first_block) * POOL_BLOCK_WORDS;
    uint64_t block = from / POOL_BLOCK_WORDS, last = (block + 1) * POOL_BLOCK_WORDS - 1;
    if ((lane->is_broken = block >= pool->block_count) || from == head)
        return false;
    uint32_t at = read_words(lane, (uint32_t)from,
                             (uint32_t)(head > from && head < last ? head : last), keeps);
    *words += at - from;
    uint64_t link = load_relaxed(&pool->words[at]);
    bool leads_on =
        at != head && pool_kind_of(link) == POOL_NEXT && pool_detail_of(link) < pool->block_count;
    lane->is_broken = at != head && !leads_on;
    keep_place(lane, leads_on ? pool_detail_of(link) * POOL_BLOCK_WORDS : at);
    if (leads_on)
        give_back(pool, (uint32_t)block);
    return leads_on;
}

size_t lane_read(struct lane *lane, uint32_t most_blocks, bool keeps)
{
    uint64_t address = load_acquire(&lane->strand->head);
    uint64_t head = (address - load_relaxed(&lane->pool->header->address)) / sizeof(uint64_t);
    size_t words = 0;
    if (!keeps)
        lane_release(lane);
    while (address && !lane->is_broken && most_blocks-- > 0 &&
           read_block(lane, head, keeps, &words))
        continue;
    return words;
}
