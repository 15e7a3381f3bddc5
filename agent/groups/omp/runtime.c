#include "agent/groups/omp/runtime.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/param.h>

#define LOCKS_VERSION "OMP_3.0"

const struct runtime *runtime_global;
__thread const struct runtime *runtime_at_work __attribute__((tls_model("initial-exec")));

/* An object whose code has called. It stays loaded, so its addresses stay its own. The list only
 * grows, at the head. */
static struct client {
    uintptr_t start, end;
    const char *name;
    bool has_runtime;
    struct runtime runtime;
    struct client *next;
} * clients;

/* All at once: a team that a constructor starts would wait for the loader's lock for ever. */
static bool bind_entries(struct runtime *runtime, void *handle)
{
#define BIND(name, words)                               \
    runtime->name = (__typeof__(runtime->name))next_in( \
        handle, #name, strstr(#name, "_lock") ? LOCKS_VERSION : NULL);
    if (!next_in(handle, "GOMP_parallel_start", NULL))
        return false;
    ALL_ENTRIES(BIND)
    Dl_info gomp, own;
    runtime->has_ompt = dladdr((void *)runtime->GOMP_parallel_start, &gomp) &&
                        dladdr(next_in(handle, "__kmpc_fork_call", NULL), &own) &&
                        gomp.dli_fbase == own.dli_fbase;
    int (*cancellation)(void) =
        (__typeof__(cancellation))next_in(handle, "omp_get_cancellation", NULL);
    runtime->may_cancel = !runtime->has_ompt && cancellation && cancellation();
    return true;
}

static int find_object(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct client *client = data;
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        if (part->p_type == PT_LOAD) {
            start = MIN(start, info->dlpi_addr + part->p_vaddr);
            end = MAX(end, info->dlpi_addr + part->p_vaddr + part->p_memsz);
        }
    }
    if (client->start < start || client->start >= end)
        return 0;
    *client = (struct client){.start = start, .end = end, .name = info->dlpi_name};
    return 1;
}

/* For code that names no runtime among its own libraries. */
static void bind_to_any(struct runtime *runtime)
{
    static struct next any = {.name = "GOMP_parallel_start"};
    Dl_info holder;
    dladdr(next_address(&any), &holder);
    bind_entries(runtime, dlopen(holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD));
}

static struct client *keep(const struct client *found)
{
    static struct client without_memory;
    perfd_traced_lock();
    struct client *client = perfd_traced_memory(sizeof *client);
    *(client ? client : &without_memory) = *found;
    if (client) {
        client->next = clients;
        store_release(&clients, client);
    }
    perfd_traced_unlock();
    return client ? client : &without_memory;
}

COLD static const struct client *add_client(uintptr_t code)
{
    KEEP_ERRNO;
    OWN_CALLS;
    struct client found = {.start = code, .end = code + 1};
    bool is_library = dl_iterate_phdr(find_object, &found) && found.name[0];
    bool is_global = bind_entries(&found.runtime, RTLD_NEXT);
    void *handle = is_library && !is_global ? dlopen(found.name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    found.has_runtime = is_global || (handle && bind_entries(&found.runtime, handle));
    if (!found.has_runtime)
        bind_to_any(&found.runtime);
    dlerror();
    const struct client *client = keep(&found);
    if (is_global && !client->next)
        store_release(&runtime_global, &client->runtime);
    return client;
}

const struct runtime *runtime_look_up(uintptr_t code)
{
    if (runtime_at_work && next_is_own_code(code))
        return runtime_at_work;
    const struct client *client = load_acquire(&clients);
    while (client && (code < client->start || code >= client->end))
        client = client->next;
    if (!client)
        client = add_client(code);
    return !client->has_runtime && runtime_at_work ? runtime_at_work : &client->runtime;
}
