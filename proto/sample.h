/* A thread's registers, and the samples that the agent leaves in the arena for the collector. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define SAMPLE_NOTE_LIMIT 256

/* Registers go by DWARF's numbers, and the program counter comes last. */
#if defined(__x86_64__)
enum {
    REGISTER_FP = 6,
    REGISTER_SP = 7,
    REGISTER_PC = 16
};
#else
enum {
    REGISTER_FP = 29,
    REGISTER_SP = 31,
    REGISTER_PC = 32
};
#endif
#define REGISTERS (REGISTER_PC + 1)

/* A sample that a signal handler took. */
struct sample_slot {
    uint64_t number; /* from 1; 0 while it is being written */
    uint64_t weight; /* the nanoseconds or events that it stands for */
    uint32_t is_main_thread, stack_size;
    uint64_t registers[REGISTERS];
    uint64_t stack[2048]; /* from the stack pointer up */
};

/* The bytes of ARENA_SAMPLES. Sample N goes to slot N modulo their number, read or not. */
struct sample_area {
    uint64_t taken;
    char note[SAMPLE_NOTE_LIMIT]; /* why the agent stopped sampling, if it did */
    struct sample_slot slots[];
};

static inline size_t sample_slots_in(size_t bytes)
{
    return bytes < sizeof(struct sample_area)
               ? 0
               : (bytes - sizeof(struct sample_area)) / sizeof(struct sample_slot);
}
