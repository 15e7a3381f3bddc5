#include "support/counters/papi_loader.h"

#include <dlfcn.h>
#include <pthread.h>

#include "support/cleanup.h"

#define OLDEST_MAJOR 5
#define NEWEST_MAJOR 15
#define WRONG_VERSION (-1) /* PAPI_EINVAL */

static struct papi papi;
static void *library;
static struct error fault;

void *papi_symbol(const char *name)
{
    return dlsym(library, name);
}

bool papi_is_programs(void)
{
    return load_acquire(&library) ? papi.is_shared : !!dlsym(RTLD_DEFAULT, "PAPI_library_init");
}

#ifdef PAPI_LIBRARIES

/* Globally, since libraries with software-defined events look for it, and so do preloaded ones. */
static void *open_library(void)
{
    static const char *const names[] = {PAPI_LIBRARIES};
    Dl_info present;
    void *found = NULL;
    if (dladdr(dlsym(RTLD_DEFAULT, "PAPI_library_init"), &present)) {
        papi.is_shared = true;
        found = dlopen(present.dli_fname, RTLD_NOW | RTLD_NOLOAD);
    }
    for (size_t i = 0; !found && i < LENGTH(names); i++)
        found = dlopen(names[i], RTLD_NOW | RTLD_GLOBAL);
    if (!found)
        error_set(&fault, "PAPI is not installed, or not in LD_LIBRARY_PATH");
    dlerror();
    return found;
}

#else

static void *open_library(void)
{
    error_set(&fault, "perfd was built without PAPI");
    return NULL;
}

#endif

static void *need(const char *name)
{
    void *symbol = papi_symbol(name);
    if (!symbol)
        error_set(&fault, "this PAPI has no %s", name);
    return symbol;
}

#define NEED(name) papi.name = (__typeof__(papi.name))need("PAPI_" #name)

/* PAPI does not tell its version until it has been told it. */
static void initialise(int (*library_init)(int version))
{
    int result = WRONG_VERSION;
    for (int major = OLDEST_MAJOR; major <= NEWEST_MAJOR && result == WRONG_VERSION; major++) {
        for (int minor = 0; minor < 16 && result == WRONG_VERSION; minor++)
            result = library_init(major << 24 | minor << 16);
    }
    papi.version = result;
    if (result <= 0)
        error_set(&fault, "PAPI does not start: %s", papi.strerror(result));
}

static void load(void)
{
    store_release(&library, open_library());
    if (!library)
        return;
    NEED(thread_init);
    NEED(register_thread);
    NEED(unregister_thread);
    NEED(event_name_to_code);
    NEED(get_event_component);
    NEED(create_eventset);
    NEED(add_event);
    NEED(add_named_event);
    NEED(overflow);
    NEED(start);
    NEED(read);
    NEED(stop);
    NEED(cleanup_eventset);
    NEED(destroy_eventset);
    NEED(strerror);
    void *library_init = need("PAPI_library_init");
    if (!fault.text[0])
        initialise((int (*)(int))library_init);
}

const struct papi *papi_load(struct error *why)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    KEEP_ERRNO;
    pthread_once(&once, load);
    if (!fault.text[0])
        return &papi;
    *why = fault;
    return NULL;
}
