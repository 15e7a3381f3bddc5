/* The names of instrumented functions, as the linker knows them. libdw is loaded only now, so that
 * other programs do without it. */
#pragma once

#include <stdint.h>

#include "support/map.h"

/* All zeros is one that has read no file. */
struct symbols {
    struct map files;
    char number[sizeof "0x" + 16];
};

/* The function that starts at an address as `file` numbers them, or else the address in hex. `file`
 * may be NULL, and must last as long as `symbols`. The name lasts until the next call. */
const char *symbols_name(struct symbols *symbols, const char *file, uint64_t address);

void symbols_clear(struct symbols *symbols);
