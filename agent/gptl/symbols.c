#include "agent/gptl/symbols.h"

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* clang-format off */
#define LIBDW_FUNCTIONS(X) \
    X(dwfl_begin) X(dwfl_end) X(dwfl_report_elf) X(dwfl_report_end) \
    X(dwfl_module_getsymtab) X(dwfl_module_getsym_info)
/* clang-format on */

struct binary {
    Dwfl *session;
    struct map names; /* by a function's first byte; they are the session's */
};

static struct {
#define MEMBER(name) __typeof__(&name) name;
    LIBDW_FUNCTIONS(MEMBER)
    bool is_loaded;
} libdw;

static void load_libdw(void)
{
    void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
#define FIND(name) &&(libdw.name = (__typeof__(libdw.name))dlsym(library, #name))
    libdw.is_loaded = library LIBDW_FUNCTIONS(FIND);
    dlerror(); /* our failures are not the program's */
}

/* The standard search may ask a server, which a job must not wait for. */
static int find_no_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                             const char *file, const char *link, GElf_Word crc, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)crc,
        (void)found;
    return -1;
}

/* libdw's own look-up would scan every symbol for each address. */
static void read_names(struct binary *binary, const char *file)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_debuginfo};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_libdw);
    if (!libdw.is_loaded || !(binary->session = libdw.dwfl_begin(&callbacks)))
        return;
    Dwfl_Module *module = libdw.dwfl_report_elf(binary->session, file, file, -1, 0, true);
    libdw.dwfl_report_end(binary->session, NULL, NULL);
    int count = module ? libdw.dwfl_module_getsymtab(module) : 0;
    for (int i = 0; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name =
            libdw.dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL);
        if (name && *name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            map_put(&binary->names, start, (void *)name); /* globals come last, and so win */
    }
}

/* Files go by the address of their name. NULL without memory. */
static const struct binary *binary_for(struct symbols *symbols, const char *file)
{
    struct binary *binary = map_get(&symbols->files, (uintptr_t)file);
    if (binary || !(binary = calloc(1, sizeof *binary)))
        return binary;
    if (!map_put(&symbols->files, (uintptr_t)file, binary)) {
        free(binary);
        return NULL;
    }
    read_names(binary, file);
    return binary;
}

const char *symbols_name(struct symbols *symbols, const char *file, uint64_t address)
{
    const struct binary *binary = file ? binary_for(symbols, file) : NULL;
    const char *name = binary ? map_get(&binary->names, address) : NULL;
    if (name)
        return name;
    snprintf(symbols->number, sizeof symbols->number, "0x%" PRIx64, address);
    return symbols->number;
}

void symbols_clear(struct symbols *symbols)
{
    MAP_FOREACH (slot, &symbols->files) {
        struct binary *binary = slot->value;
        if (binary->session)
            libdw.dwfl_end(binary->session);
        map_clear(&binary->names);
        free(binary);
    }
    map_clear(&symbols->files);
}
