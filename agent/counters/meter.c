#include "agent/counters/meter.h"

#include <sched.h>
#include <sys/syscall.h>

#include "agent/core/quiet.h"
#include "agent/counters/descriptors.h"
#include "proto/clock.h"

enum {
    NOBODY,
    OWNER,
    ANOTHER
};

/* The owner finds itself here if a signal handler has left a probe by longjmp. */
void meter_take_as_owner(struct meter *meter)
{
    for (int turn = NOBODY; !__atomic_compare_exchange_n(&meter->turn, &turn, OWNER, false,
                                                         __ATOMIC_ACQUIRE, __ATOMIC_RELAXED) &&
                            turn != OWNER;
         turn = NOBODY)
        syscall(SYS_sched_yield);
}

bool meter_try_take(struct meter *meter, int most_ms)
{
    int64_t deadline = clock_ms() + most_ms;
    for (int turn = NOBODY; !__atomic_compare_exchange_n(&meter->turn, &turn, ANOTHER, false,
                                                         __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
         turn = NOBODY) {
        if (clock_ms() >= deadline)
            return false;
        sched_yield();
    }
    return true;
}

bool meter_makes_total(const struct meter *meter, size_t term)
{
    enum term_kind kind = counted.terms[term].kind;
    return term >= meter->first_term && meter->inherits == (kind == TERM_SOFTWARE) &&
           (kind != TERM_COMPONENT || meter->thread == counted.process);
}

static const struct back_end *back_end_of(size_t term)
{
    return counted.terms[term].kind == TERM_COMPONENT ? &component_back_end : &kernel_back_end;
}

/* An inherited group cannot be read while a thread is being made. */
static struct bank bank_at(struct meter *meter, size_t term)
{
    return (struct bank){&counted.terms[term], &meter->dials[term], &meter->terms[term],
                         meter->inherits ? 1 : counted.terms[term].bank_size};
}

static void mark(struct bank bank, unsigned flags)
{
    for (size_t i = 0; i < bank.size; i++)
        reading_set_flags(&bank.readings[i], flags, true);
}

#define FOR_OPEN_BANKS(term, meter)                 \
    for (uint64_t left = (meter)->open_banks, term; \
         left && (term = (uint64_t)__builtin_ctzll(left), true); left &= left - 1)

void meter_catch_up(struct meter *meter,
                    void (*failed)(const struct meter *meter, size_t term, const char *why))
{
    while (meter->term_count < counted.term_count) {
        size_t term = meter->term_count;
        struct bank bank = bank_at(meter, term);
        struct error why;
        bool is_wanted = meter_makes_total(meter, term) ||
                         (!meter->inherits && bank.terms->kind == TERM_SOFTWARE);
        if (is_wanted && back_end_of(term)->open(bank, meter->thread, meter->inherits, &why) == 0) {
            meter->open_banks |= UINT64_C(1) << term;
        } else {
            bool has_ended = errno == ESRCH;
            mark(bank, COUNT_MISSING);
            for (size_t i = 0; is_wanted && !has_ended && i < bank.size; i++)
                failed(meter, term + i, why.text);
        }
        meter->term_count += bank.size;
    }
    store_release(&meter->event_count, counted.event_count);
}

static void abandon(struct meter *meter, size_t term)
{
    back_end_of(term)->close(bank_at(meter, term));
    meter->open_banks &= ~(UINT64_C(1) << term);
    meter->gaps++;
    mark(bank_at(meter, term), COUNT_PARTIAL | COUNT_MISSING);
}

/* A child of vfork has closed its own copies, and not ours. */
COLD static void reopen(struct meter *meter, size_t term)
{
    if (getpid() != counted.process)
        return;
    QUIET;
    struct bank bank = bank_at(meter, term);
    struct error ignored;
    abandon(meter, term);
    if (bank.terms->kind == TERM_COMPONENT ||
        back_end_of(term)->open(bank, meter->thread, meter->inherits, &ignored) < 0)
        return;
    meter->open_banks |= UINT64_C(1) << term;
    for (size_t i = 0; i < bank.size; i++)
        reading_set_flags(&bank.readings[i], COUNT_MISSING, false);
}

void meter_read(struct meter *meter, enum reader reader)
{
    FOR_OPEN_BANKS (term, meter) {
        const struct bank bank = bank_at(meter, term);
        if (unlikely(!back_end_of(term)->read(&bank, reader)))
            reopen(meter, term);
    }
}

bool meter_vacate(struct meter *meter, int fd)
{
    FOR_OPEN_BANKS (term, meter) {
        struct bank bank = bank_at(meter, term);
        for (size_t i = 0; bank.terms->kind != TERM_COMPONENT && i < bank.size; i++) {
            if (bank.dials[i].fd != fd)
                continue;
            int copy = descriptors_copy(fd);
            if (copy >= 0) {
                bank.dials[i].fd = copy;
                descriptors_release(fd, true);
            } else {
                meter_read(meter, READER_ANY);
                abandon(meter, term);
            }
            return true;
        }
    }
    return false;
}

void meter_close(struct meter *meter)
{
    FOR_OPEN_BANKS (term, meter)
        back_end_of(term)->close(bank_at(meter, term));
    meter->open_banks = 0;
}
