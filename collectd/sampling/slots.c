#include "collectd/sampling/slots.h"

#include <stdlib.h>
#include <sys/param.h>

#include "collectd/salvage.h"

struct slots {
    struct salvage *arena;
    const struct sample_area *area;
    size_t count;
    uint64_t read, mark; /* the numbers of the last one, and of the last to read */
    bool is_stuck;       /* the next was still being written at the last try */
    struct sample_slot copy;
};

struct slots *slots_create(int arena)
{
    struct error ignored;
    size_t size = 0;
    struct salvage *mapped = salvage_create(arena, &ignored);
    const struct sample_area *area = mapped ? salvage_table(mapped, ARENA_SAMPLES, &size) : NULL;
    if (!area || sample_slots_in(size) == 0) {
        salvage_destroy(mapped);
        return NULL;
    }
    struct slots *slots = must_calloc(1, sizeof *slots);
    slots->arena = mapped;
    slots->area = area;
    slots->count = sample_slots_in(size);
    return slots;
}

void slots_destroy(struct slots *slots)
{
    if (slots)
        salvage_destroy(slots->arena);
    free(slots);
}

void slots_skip(struct slots *slots)
{
    slots->read = load_acquire(&slots->area->taken);
}

bool slots_mark(struct slots *slots)
{
    slots->mark = load_acquire(&slots->area->taken);
    return slots->mark > slots->read;
}

static bool copy_slot(struct slots *slots, const struct sample_slot *slot, uint64_t number)
{
    struct sample_slot *copy = &slots->copy;
    if (load_acquire(&slot->number) != number)
        return false;
    memcpy(copy, slot, offsetof(struct sample_slot, stack));
    copy->stack_size = MIN(copy->stack_size, sizeof copy->stack);
    memcpy(copy->stack, slot->stack, copy->stack_size);
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return load_relaxed(&slot->number) == number;
}

bool slots_next_sample(struct slots *slots, struct sample *sample, uint64_t *lost)
{
    if (slots->mark > slots->read && slots->mark - slots->read > slots->count) {
        *lost += slots->mark - slots->count - slots->read;
        slots->read = slots->mark - slots->count;
    }
    while (slots->read < slots->mark) {
        uint64_t number = slots->read + 1;
        const struct sample_slot *slot = &slots->area->slots[number % slots->count];
        /* Its thread may have lost the CPU in mid-write, and gets until the next reading. */
        slots->is_stuck = !slots->is_stuck && load_acquire(&slot->number) < number;
        if (slots->is_stuck)
            return false;
        slots->read = number;
        if (!copy_slot(slots, slot, number)) {
            ++*lost;
            continue;
        }
        const struct sample_slot *copy = &slots->copy;
        sample->is_main_thread = copy->is_main_thread;
        sample->weight = copy->weight;
        sample->machine = (struct machine){.stack_start = copy->registers[REGISTER_SP],
                                           .stack = (const unsigned char *)copy->stack,
                                           .stack_size = copy->stack_size};
        memcpy(sample->machine.registers, copy->registers, sizeof copy->registers);
        return true;
    }
    return false;
}

void slots_read_note(const struct slots *slots, char note[SAMPLE_NOTE_LIMIT])
{
    if (!load_acquire(&slots->area->note[0]))
        return;
    memcpy(note, slots->area->note, SAMPLE_NOTE_LIMIT - 1);
    note[SAMPLE_NOTE_LIMIT - 1] = '\0';
}
