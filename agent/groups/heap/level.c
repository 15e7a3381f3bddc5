#include "agent/groups/heap/level.h"

#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

#define APART __attribute__((aligned(128)))

static struct purse {
    uint64_t credit;
} APART purses[64];

static uint64_t lenders APART; /* has the bit of each purse with credit, and of some without */
uint64_t level_high_water APART;

/* Returns what is left to pay. */
static uint64_t pay_from(struct purse *purse, uint64_t bytes)
{
    uint64_t credit = load_relaxed(&purse->credit);
    while (credit &&
           !__atomic_compare_exchange_n(&purse->credit, &credit, credit - MIN(credit, bytes), true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return bytes - MIN(credit, bytes);
}

static void offer(uint64_t bit)
{
    if (!(__atomic_load_n(&lenders, __ATOMIC_SEQ_CST) & bit))
        __atomic_or_fetch(&lenders, bit, __ATOMIC_SEQ_CST);
}

static uint64_t borrow(unsigned own, uint64_t bytes)
{
    for (uint64_t rest = load_relaxed(&lenders) & ~(UINT64_C(1) << own); rest; rest &= rest - 1) {
        struct purse *purse = &purses[__builtin_ctzll(rest)];
        if (!(bytes = pay_from(purse, bytes)))
            break;
        uint64_t bit = rest & -rest;
        __atomic_and_fetch(&lenders, ~bit, __ATOMIC_SEQ_CST);
        if (__atomic_load_n(&purse->credit, __ATOMIC_SEQ_CST)) /* it came in between */
            offer(bit);
    }
    return bytes;
}

uint64_t level_rise(unsigned thread, uint64_t bytes)
{
    unsigned own = thread % LENGTH(purses);
    if (likely(!(bytes = pay_from(&purses[own], bytes))) || !(bytes = borrow(own, bytes)))
        return 0;
    __atomic_add_fetch(&level_high_water, bytes, __ATOMIC_RELAXED);
    return bytes;
}

void level_fall(unsigned thread, uint64_t bytes)
{
    unsigned own = thread % LENGTH(purses);
    __atomic_add_fetch(&purses[own].credit, bytes, __ATOMIC_SEQ_CST);
    offer(UINT64_C(1) << own);
}

void level_forget(void)
{
    memset(purses, 0, sizeof purses);
    lenders = level_high_water = 0;
}
