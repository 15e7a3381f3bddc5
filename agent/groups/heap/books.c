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

/* Other libraries' constructors run before it is known whether the process records. */
static struct arena_tally early_total, early_site;
static struct arena_tally *early[] = {&early_total, &early_site};
static bool is_started;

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

static struct arena_tally **take_shared(void)
{
    bool is_open = perfd_ledger_is_open();
    if ((!is_open && load_acquire(&is_started)) || !turn_take(&shared_turn))
        return NULL;
    if (is_open && !shared)
        shared = perfd_ledger_create(LEDGER_HEAP);
    struct arena_tally **ledger = is_open ? shared : is_started ? NULL : early;
    if (!ledger)
        turn_end(&shared_turn);
    return ledger;
}

ALWAYS_INLINE struct page open_page(const struct arena_path *path)
{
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

static void carry_over(struct arena_tally **ledger, uint32_t key)
{
    struct arena_tally *tally = tally_at(ledger, key);
    for (int i = 0; tally && i < TALLY_VALUES; i++)
        tally_set(tally, i, early[key]->values[i]);
}

void books_open(void)
{
    struct arena_tally *carried[LENGTH(early)] = {0};
    if (!turn_take(&shared_turn))
        return;
    if (perfd_ledger_is_open()) {
        carry_over(carried, TOTAL_KEY);
        carry_over(carried, TOTAL_KEY + 1);
    } else {
        blocks_forget();
        level_forget();
    }
    store_release(&is_started, true);
    turn_end(&shared_turn);
}

void books_allocate(const struct arena_path *path, const void *address, size_t bytes)
{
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
    shared = NULL;
    shared_turn = (struct turn){0};
}
