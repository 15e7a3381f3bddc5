/* Work with a count that is known in advance: one page fault for each fresh page. */
#pragma once

#include <link.h>
#include <sys/mman.h>

#include "check.h"

__attribute__((no_instrument_function)) static inline void touch(long pages)
{
    size_t page = (size_t)getpagesize(), size = (size_t)pages * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED && madvise(memory, size, MADV_NOHUGEPAGE) == 0);
    for (size_t at = 0; at < size; at += page)
        ((volatile char *)memory)[at] = 1;
    CHECK(munmap(memory, size) == 0);
}

__attribute__((no_instrument_function)) static inline int load(struct dl_phdr_info *object,
                                                               size_t size, void *data)
{
    (void)size, (void)data;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &object->dlpi_phdr[i];
        for (size_t at = 0; part->p_type == PT_LOAD && at < part->p_filesz; at += 512)
            (void)*(volatile const char *)(object->dlpi_addr + part->p_vaddr + at);
    }
    return 0;
}

/* The first use of a page of code or of the stack is a fault too. Link with -z now as well. */
__attribute__((no_instrument_function, noinline, unused)) static void warm_up(void)
{
    volatile char stack[32 << 10];
    for (size_t at = 0; at < sizeof stack; at += 512)
        stack[at] = 1;
    dl_iterate_phdr(load, NULL);
}
