#include "agent/gptl/symbols.h"

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#define LIBDW_FUNCTIONS(X) \
    X(dwfl_begin)          \
    X(dwfl_end) X(dwfl_report_elf) X(dwfl_report_end) X(dwfl_addrmodule) X(dwfl_module_addrname)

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

/* Files go by the address of their name. */
static Dwfl *session_for(struct symbols *symbols, const char *file)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_debuginfo};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_libdw);
    Dwfl *session = map_get(&symbols->files, (uintptr_t)file);
    if (session || !libdw.is_loaded || !(session = libdw.dwfl_begin(&callbacks)))
        return session;
    libdw.dwfl_report_elf(session, file, file, -1, 0, true);
    libdw.dwfl_report_end(session, NULL, NULL);
    if (map_put(&symbols->files, (uintptr_t)file, session))
        return session;
    libdw.dwfl_end(session);
    return NULL;
}

const char *symbols_name(struct symbols *symbols, const char *file, uint64_t address)
{
    Dwfl *session = file ? session_for(symbols, file) : NULL;
    Dwfl_Module *module = session ? libdw.dwfl_addrmodule(session, address) : NULL;
    const char *name = module ? libdw.dwfl_module_addrname(module, address) : NULL;
    if (name && *name)
        return name;
    snprintf(symbols->number, sizeof symbols->number, "0x%" PRIx64, address);
    return symbols->number;
}

void symbols_clear(struct symbols *symbols)
{
    MAP_FOREACH (slot, &symbols->files)
        libdw.dwfl_end(slot->value);
    map_clear(&symbols->files);
}
