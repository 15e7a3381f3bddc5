/* One ELF file's call frame information: how to find a caller, with or without frame pointers. */
#pragma once

#include <libelf.h>
#include <stdbool.h>

#include "proto/sample.h"

/* A thread at one moment: its registers, and a copy of the top of its stack. */
struct machine {
    uint64_t registers[REGISTERS];
    uint64_t stack_start;
    const unsigned char *stack;
    size_t stack_size;
};

/* False if the word is outside the copy. */
bool machine_read(const struct machine *machine, uint64_t address, uint64_t *word);

enum step {
    STEP_CALLER,      /* the program counter is now a return address */
    STEP_INTERRUPTED, /* that was a signal's frame, so it is the next instruction to run */
    STEP_OUTERMOST,
    STEP_NO_RULE,
    STEP_FAILED,
};

struct cfi;

/* `elf` must outlive it. NULL if the file has none. */
struct cfi *cfi_create(Elf *elf);
void cfi_destroy(struct cfi *cfi);

/* Changes the registers to the caller's. `address` is as the file's own symbols number it. */
enum step cfi_step(struct cfi *cfi, uint64_t address, struct machine *machine);

/* Where the function around `address` starts, even in a stripped file; 0 if that is unknown.
 * Unlike cfi_step, any thread may call it. */
uint64_t cfi_function_start(const struct cfi *cfi, uint64_t address);
