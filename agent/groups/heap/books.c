#include "agent/groups/heap/books.h"

#include <sys/param.h>

#include "agent/core/tally.h"
#include "agent/groups/frame/ledger.h"
#include "agent/groups/heap/level.h"
#include "agent/groups/heap/turn.h"

#define TOTAL_KEY 0 /* a site's is one more than its path's id */

_Static_assert(ARENA_MAX_SIZE / sizeof(struct arena_path) <= 1 << BLOCK_SITE_BITS,
               "too many sites");

/* For the threads that have no row: those of libraries, and those that are ending. */
static struct arena_tally **shared;
static struct turn shared_turn;

/* Until the process records: other libraries' constructors run first, and a rank that a launcher
 * has started waits for MPI_Init. A process that never records must not pay for long. */
#define MOST_EARLY_BLOCKS 1000000
static struct arena_tally early_total, early_site;
static struct arena_tally *early[] = {&early_total, &early_site};
static bool early_is_over;
static uint64_t early_at_load = UINT64_MAX; /* blocks; set if the process did not record by then */

struct page {
    struct arena_tally **ledger;
    struct arena_tally *total; /* NULL if nothing can be entered */
    unsigned thread;
    bool is_shared;
};

ALWAYS_INLINE struct arena_tally *tally_at(struct arena_tally **ledger, uint32_t key)
{
    struct arena_tally *tally = ledger[key];
    if (likely(tally))
        return tally;
    return key == TOTAL_KEY ? perfd_ledger_add(ledger, key, TALLY_HEAP, 0, NULL)
                            : perfd_ledger_add(ledger, key, TALLY_HEAP_SITE, key - 1, NULL);
}

static uint64_t early_blocks(void)
{
    return load_relaxed(&early_site.values[HEAP_SITE_ALLOCATIONS]);
}

static void carry_over(uint32_t key)
{
    struct arena_tally *carried[LENGTH(early)] = {0}, *tally = tally_at(carried, key);
    for (int i = 0; tally && i < TALLY_VALUES; i++)
        tally_set(tally, i, early[key]->values[i]);
}

/* The process records. */
COLD static void end_early(void)
{
    if (!turn_take(&shared_turn))
        return;
    if (!early_is_over) {
        carry_over(TOTAL_KEY);
        carry_over(TOTAL_KEY + 1);
        if (early_blocks() > early_at_load)
            perfd_traced_count_loss(LOSS_LATE_HEAP);
        store_relaxed(&early_is_over, true);
    }
    turn_end(&shared_turn);
}

static struct arena_tally **take_shared(void)
{
    bool is_open = perfd_ledger_is_open();
    if ((!is_open && load_relaxed(&early_is_over)) || !turn_take(&shared_turn))
        return NULL;
    if (is_open && !shared)
        shared = perfd_ledger_create(LEDGER_HEAP);
    struct arena_tally **ledger = is_open ? shared : early_is_over ? NULL : early;
    if (!ledger)
        turn_end(&shared_turn);
    return ledger;
}

ALWAYS_INLINE struct page open_page(const struct arena_path *path)
{
    if (unlikely(!load_relaxed(&early_is_over)) && perfd_ledger_is_open())
        end_early();
    struct arena_tally **ledger = likely(path) ? ledger_own(LEDGER_HEAP) : NULL;
    if (likely(ledger))
        return (struct page){ledger, tally_at(ledger, TOTAL_KEY), path->thread, false};
    ledger = take_shared();
    return (struct page){ledger, ledger ? tally_at(ledger, TOTAL_KEY) : NULL, 0, ledger};
}

static void close_page(const struct page *page)
{
    if (unlikely(page->is_shared))
        turn_end(&shared_turn);
}

/* If the mark has risen since the row last changed, then the row was as it is now at that peak. */
ALWAYS_INLINE void enter(struct arena_tally *site, int count, int sum, uint64_t bytes)
{
    uint64_t *values = site->values, mark = level_mark();
    arena_update_begin(&site->sequence);
    if (values[HEAP_SITE_MARK] != mark) {
        values[HEAP_SITE_MARK] = mark;
        values[HEAP_SITE_AT_MARK] = values[HEAP_SITE_BYTES] - values[HEAP_SITE_FREED_BYTES];
    }
    values[count]++;
    values[sum] += bytes;
    arena_update_end(&site->sequence);
}

static void enter_total(struct arena_tally *total, uint64_t change, uint64_t rise)
{
    arena_update_begin(&total->sequence);
    total->values[0] += change;
    total->values[1] += rise;
    arena_update_end(&total->sequence);
}

static void count_loss(struct arena_tally **ledger)
{
    if (ledger && ledger != early)
        perfd_traced_count_loss(LOSS_HEAP_CALLS);
}

ALWAYS_INLINE void enter_free(const struct page *page, struct block block)
{
    struct arena_tally *site = page->total ? tally_at(page->ledger, block.site + 1) : NULL;
    if (likely(site)) {
        enter(site, HEAP_SITE_FREES, HEAP_SITE_FREED_BYTES, block.bytes);
        level_fall(page->thread, block.bytes);
        enter_total(page->total, -(uint64_t)block.bytes, 0);
    } else {
        count_loss(page->ledger);
    }
}

void books_open(void)
{
    if (perfd_ledger_is_open())
        end_early();
    else
        early_at_load = early_blocks();
}

void books_allocate(const struct arena_path *path, const void *address, size_t bytes)
{
    if (unlikely(!path) && early_blocks() >= MOST_EARLY_BLOCKS && !perfd_ledger_is_open())
        return;
    struct page page = open_page(path);
    struct block block = {MIN(bytes, BLOCK_MOST_BYTES), path ? path->id : 0}, stale;
    struct arena_tally *site = page.total ? tally_at(page.ledger, block.site + 1) : NULL;
    enum blocks_result result =
        likely(site) ? blocks_add((uintptr_t)address, block, &stale) : BLOCKS_NO_ROOM;
    if (unlikely(result == BLOCKS_REPLACED))
        enter_free(&page, stale);
    if (likely(result != BLOCKS_NO_ROOM)) {
        enter(site, HEAP_SITE_ALLOCATIONS, HEAP_SITE_BYTES, block.bytes);
        enter_total(page.total, block.bytes, level_rise(page.thread, block.bytes));
    } else {
        count_loss(page.ledger);
    }
    close_page(&page);
}

bool books_withdraw(const void *address, struct block *block)
{
    return address && blocks_remove((uintptr_t)address, block);
}

void books_free(const struct arena_path *path, struct block block)
{
    struct page page = open_page(path);
    enter_free(&page, block);
    close_page(&page);
}

void books_restore(const struct arena_path *path, const void *address, struct block block)
{
    if (blocks_add((uintptr_t)address, block, &(struct block){0}) == BLOCKS_NO_ROOM)
        books_free(path, block);
}

void books_forget(void)
{
    blocks_forget();
    level_forget();
    early_is_over = true;
    shared = NULL;
    shared_turn = (struct turn){0};
}
