/* An allocator that never frees, and checks that it gets its own blocks back as they were. Like
 * many, it makes calloc and realloc of malloc. */
#include <stdint.h>

#include "check.h"

#define MARK 0x5ca1ab1e

static _Alignas(4096) char pool[64 << 20];
static size_t used;

void *memalign(size_t alignment, size_t size)
{
    if (size > sizeof pool)
        return NULL;
    size_t start = __atomic_fetch_add(&used, (size + alignment + 32) / 16 * 16, __ATOMIC_RELAXED);
    size_t *block = (size_t *)(pool + (start + 15 + alignment) / alignment * alignment);
    block[-1] = MARK;
    block[-2] = size;
    return block;
}

void *malloc(size_t size)
{
    return memalign(16, size);
}

void free(void *ptr)
{
    CHECK(!ptr || ((size_t *)ptr)[-1] == MARK);
}

void *calloc(size_t nmemb, size_t size)
{
    return malloc(nmemb * size);
}

void *realloc(void *ptr, size_t size)
{
    void *block = malloc(size);
    size_t old = ptr ? ((size_t *)ptr)[-2] : 0;
    if (block && ptr)
        memcpy(block, ptr, old < size ? old : size);
    return block;
}

/* Old C libraries' dlsym calls calloc before the first allocation has its answer. This one, which
 * perfd's look-ups reach first, does the same. It ends with a jump, to keep its caller. */
#ifdef ALLOCATING_DLSYM
#include <dlfcn.h>

void *dlsym(void *handle, const char *name)
{
    static void *volatile state;
    state = calloc(1, 32);
    CHECK(state);
    free(state);
    void *(*next)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    return next(handle, name);
}
#endif
