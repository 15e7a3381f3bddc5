#include "agent/mpi/library.h"

#include <dlfcn.h>
#include <string.h>

#include "agent/core/next.h"
#include "agent/core/object.h"
#include "agent/core/quiet.h"
#include "support/text.h"

void *library_next(const char *name)
{
    OWN_CALLS;
    void *symbol = dlsym(RTLD_NEXT, name);
    return symbol ? symbol : next_in_any_library(name);
}

void *library_variable(const char *name)
{
    OWN_CALLS;
    void *symbol = dlsym(RTLD_DEFAULT, name);
    return symbol ? symbol : library_next(name);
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
