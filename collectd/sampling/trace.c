#include "collectd/sampling/trace.h"

#include <stdlib.h>

#define MOST_BYTES (16 << 20)
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1) /* AArch64 may sign a return address above them */

/* All that there is for code without call frame information, such as that of a JIT compiler. */
static enum step step_by_frame_pointer(struct machine *machine)
{
    uint64_t *registers = machine->registers, frame = registers[REGISTER_FP];
    if (!machine_read(machine, frame + 8, &registers[REGISTER_PC]) ||
        !machine_read(machine, frame, &registers[REGISTER_FP]))
        return STEP_FAILED;
    registers[REGISTER_SP] = frame + 16;
    return STEP_CALLER;
}

static void unwind(struct trace *trace, struct space *space, struct sample *sample)
{
    struct machine *machine = &sample->machine;
    for (enum step step = STEP_INTERRUPTED; trace->depth < TRACE_DEPTH;) {
        uint64_t pc = (machine->registers[REGISTER_PC] & ADDRESS_BITS) - (step == STEP_CALLER);
        const struct mapping *mapping = space_find(space, pc, sample->time);
        if (!mapping && trace->depth > 0)
            return;
        struct module *module = mapping ? mapping->module : NULL;
        uint64_t address =
            module ? module_address(module, pc - mapping->start + mapping->offset) : 0;
        trace->frames[trace->depth++] = (struct trace_frame){module, address};

        uint64_t sp = machine->registers[REGISTER_SP];
        step = module && module->cfi ? cfi_step(module->cfi, address, machine) : STEP_NO_RULE;
        if (step == STEP_NO_RULE)
            step = step_by_frame_pointer(machine);
        trace->is_whole = step == STEP_OUTERMOST;
        if (step == STEP_OUTERMOST || step == STEP_FAILED ||
            (trace->depth > 1 && machine->registers[REGISTER_SP] <= sp))
            return;
    }
}

/* The loader, when MPI has it open a plugin, takes more stack than a sample holds. */
static void follow_mpi(struct trace *trace, bool *in_mpi)
{
    bool tells = trace->is_whole, found = false;
    for (unsigned i = 0; i < trace->depth; i++) {
        const struct module *module = trace->frames[i].module;
        tells |= !module || module->kind != MODULE_RUNTIME;
        found |= module && module->kind == MODULE_MPI;
    }
    if (tells)
        *in_mpi = found;
    else
        trace->after_mpi = *in_mpi;
}

static uint64_t key_of(const struct trace *trace)
{
    uint64_t key = trace->is_main_thread | trace->is_whole << 1 | trace->after_mpi << 2;
    for (unsigned i = 0; i < trace->depth; i++) {
        key = hash_spread(key ^ key >> 29) + (uintptr_t)trace->frames[i].module;
        key = hash_spread(key ^ key >> 29) + trace->frames[i].address;
    }
    return key;
}

bool traces_add(struct traces *traces, struct space *space, struct sample *sample, bool *in_mpi)
{
    union {
        struct trace trace;
        char room[sizeof(struct trace) + TRACE_DEPTH * sizeof(struct trace_frame)];
    } new;
    new.trace = (struct trace){.is_main_thread = sample->is_main_thread};
    unwind(&new.trace, space, sample);
    follow_mpi(&new.trace, in_mpi);

    uint64_t key = key_of(&new.trace);
    struct trace *trace = map_get(&traces->all, key);
    if (!trace) {
        size_t size = sizeof *trace + new.trace.depth * sizeof *trace->frames;
        if (traces->bytes + size > MOST_BYTES)
            return false;
        traces->bytes += size;
        trace = must_put(&traces->all, key, must_copy(&new, size));
    }
    trace->samples++;
    trace->weight += sample->weight;
    return true;
}

void traces_clear(struct traces *traces)
{
    MAP_FOREACH (slot, &traces->all)
        free(slot->value);
    map_clear(&traces->all);
    traces->bytes = 0;
}
