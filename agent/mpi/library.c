#include "agent/mpi/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "agent/core/object.h"
#include "agent/mpi/abis.h"
#include "support/text.h"

/* ABIS(X) has X(name) for each ABI that this build has a back end for. */
#define DECLARE(abi) const struct wrappers *abi##_abi_attach(void);
#define LIST(abi) abi##_abi_attach,
ABIS(DECLARE)
static const struct wrappers *(*const back_ends[])(void) = {ABIS(LIST) NULL};

/* The object through which MPI was last found. It stays open, since we keep its addresses. */
static void *provider;

static uintptr_t base_of(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) ? (uintptr_t)info.dli_fbase : 0;
}

static void *find_in(void *handle, const char *name)
{
    void *symbol = handle ? dlsym(handle, name) : NULL;
    return symbol && base_of(symbol) != base_of(&provider) ? symbol : NULL;
}

struct nth_object {
    int skip;
    char name[PATH_MAX];
};

static int copy_nth_name(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct nth_object *object = data;
    if (object->skip-- > 0)
        return 0;
    snprintf(object->name, sizeof object->name, "%s", info->dlpi_name);
    return 1;
}

/* One object for each walk, because dlopen must not be called from inside one. */
static void *find_in_any(const char *name)
{
    struct nth_object object;
    for (int n = 1; object.skip = n, dl_iterate_phdr(copy_nth_name, &object); n++) {
        void *handle = dlopen(object.name, RTLD_LAZY | RTLD_NOLOAD);
        void *symbol = find_in(handle, name);
        if (symbol) {
            store_release(&provider, handle);
            return symbol;
        }
        if (handle)
            dlclose(handle);
    }
    return NULL;
}

void *library_next(const char *name)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    if (symbol)
        return symbol;
    if (!(symbol = find_in(load_acquire(&provider), name)))
        symbol = find_in_any(name);
    dlerror(); /* our failures are not the program's */
    return symbol;
}

void *library_variable(const char *name)
{
    void *symbol = dlsym(RTLD_DEFAULT, name);
    return symbol ? symbol : library_next(name);
}

const struct wrappers *library_wrappers(struct error *error)
{
    static const struct wrappers *chosen;
    if (load_acquire(&chosen))
        return chosen;

    Dl_info info;
    void *init = library_next("PMPI_Init");
    if (!init || !dladdr(init, &info)) {
        error_set(error, "the program's MPI library has no profiling interface (PMPI_Init)");
        return NULL;
    }
    for (size_t i = 0; back_ends[i]; i++) {
        const struct wrappers *wrappers = back_ends[i]();
        if (wrappers) {
            store_release(&chosen, wrappers);
            return wrappers;
        }
    }
    error_set(error, "perfd was not built for the ABI of %s, only for: " ABI_TITLES,
              info.dli_fname);
    return NULL;
}

bool library_holds(uintptr_t address)
{
    struct object object, library;
    if (!object_find(address, &object))
        return false;
    const char *name = text_basename(object.name);
    return strncmp(name, "mca_", 4) == 0 || strncmp(name, "libmca_", 7) == 0 ||
           (object_find((uintptr_t)library_next("PMPI_Init"), &library) &&
            library.base == object.base);
}
