#include "agent/core/memo.h"

#include "agent/core/memory.h"
#include "agent/core/quiet.h"
#include "agent/core/tables.h"

#define FIRST_SIZE 128
#define LARGEST_SIZE (1 << 16)

static bool resize(struct memo *memo, uint32_t size)
{
    struct memo old = *memo;
    struct note *notes = memory_take(size * sizeof *notes);
    if (!notes)
        return false;
    memo->notes = memset(notes, 0, size * sizeof *notes); /* no region gets its page faults */
    memo->mask = size - 1;
    for (uint32_t at = 0; old.notes && at <= old.mask; at++) {
        if (old.notes[at].address)
            *memo_find(memo, old.notes[at].address) = old.notes[at];
    }
    memory_give_back(old.notes, (old.mask + 1) * sizeof *notes);
    return true;
}

bool memo_start(struct memo *memo)
{
    return resize(memo, FIRST_SIZE);
}

/* Names that are made at run time can lie at any number of addresses, so there is an end to it. */
COLD static void make_room(struct memo *memo)
{
    QUIET;
    uint32_t size = memo->mask + 1;
    tables_lock();
    if (size == LARGEST_SIZE || !resize(memo, size * 2)) {
        memset(memo->notes, 0, size * sizeof *memo->notes);
        memo->count = 0;
    }
    tables_unlock();
}

struct note *memo_add(struct memo *memo, uintptr_t address)
{
    struct note *note = memo_find(memo, address);
    if (note->address)
        return note;
    if (memo->count > memo->mask / (memo->mask + 1 < LARGEST_SIZE ? 4 : 2)) {
        make_room(memo);
        note = memo_find(memo, address);
    }
    memo->count++;
    note->address = address;
    return note;
}
