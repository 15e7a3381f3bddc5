#include "agent/core/next.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/syscall.h>

#include "agent/core/quiet.h"
#include "support/say.h"
#include "support/text.h"

#define EXIT_NO_SYMBOL 127

/* The compiler is told that dlsym never calls back into this file, but it may. */
static __thread volatile bool is_looking __attribute__((tls_model("initial-exec")));

static Dl_info holder_of(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) ? info : (Dl_info){.dli_fname = ""};
}

bool next_is_ours(const void *address)
{
    return text_starts_with(text_basename(holder_of(address).dli_fname), "libperfd");
}

/* Another tool's wrapper has no version, and comes first all the same. */
static void *look_up(void *handle, const char *name, const char *version)
{
    void *any = dlsym(handle, name);
    void *exact = version ? dlvsym(handle, name, version) : NULL;
    return exact && (!any || holder_of(any).dli_fbase == holder_of(exact).dli_fbase) ? exact : any;
}

void *next_in(void *handle, const char *name, const char *version)
{
    void *symbol = look_up(handle, name, version);
    return symbol && !next_is_ours(symbol) ? symbol : NULL;
}

struct nth_object {
    int skip;
    const char *name;
};

static int note_nth_name(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct nth_object *object = data;
    object->name = info->dlpi_name;
    return object->skip-- == 0;
}

/* One object for each walk, because dlopen must not be called from inside one. */
static void *look_in_any(const char *name, const char *version)
{
    static void *provider; /* names come in families */
    void *known = load_acquire(&provider) ? next_in(provider, name, version) : NULL;
    if (known)
        return known;
    struct nth_object object;
    for (int n = 1; object.skip = n, dl_iterate_phdr(note_nth_name, &object); n++) {
        void *handle = dlopen(object.name, RTLD_LAZY | RTLD_NOLOAD);
        void *symbol = handle ? next_in(handle, name, version) : NULL;
        if (symbol) {
            store_release(&provider, handle);
            return symbol;
        }
        if (handle)
            dlclose(handle);
    }
    return NULL;
}

void *next_in_any_library(const char *name)
{
    void *symbol = look_in_any(name, NULL);
    dlerror(); /* our failures are not the program's */
    return symbol;
}

COLD void *next_find(struct next *next)
{
    if (is_looking)
        return NULL;
    KEEP_ERRNO;
    OWN_CALLS;
    is_looking = true;
    void *address = look_up(RTLD_NEXT, next->name, next->version);
    bool has_failed = !address || next->version;
    is_looking = false;
    if (!address && !(address = look_in_any(next->name, next->version))) {
        say("perfd", "the program called %s, which no loaded library has", next->name);
        syscall(SYS_exit_group, EXIT_NO_SYMBOL);
    }
    if (has_failed)
        dlerror();
    store_relaxed(&next->address, address);
    return address;
}

void next_prepare(struct next *next)
{
    KEEP_ERRNO;
    OWN_CALLS;
    if (!load_relaxed(&next->address))
        store_relaxed(&next->address, look_up(RTLD_NEXT, next->name, next->version));
    dlerror();
}

/* Code lies between a library's header, which the linker names, and its data. */
struct code_range next_own_code(void)
{
    extern const char __ehdr_start[] __attribute__((visibility("hidden")));
    static char data;
    return (struct code_range){(uintptr_t)__ehdr_start, (uintptr_t)&data - (uintptr_t)__ehdr_start};
}
