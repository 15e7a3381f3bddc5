#include "agent/core/memory.h"

#include <sys/mman.h>
#include <sys/param.h>

#define LINE 64
#define LARGE ((size_t)16 << 10)
#define CHUNK ((size_t)128 << 10)

/* A leak checker looks for pointers only where it has been told to. */
__attribute__((weak, visibility("default"))) void __lsan_register_root_region(const void *start,
                                                                              size_t size);

static char *rest;
static size_t rest_size;

static void *map(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

void *memory_take(size_t size)
{
    if (size >= LARGE)
        return map(size);
    size = roundup(size, LINE);
    if (size > rest_size) {
        char *chunk = map(CHUNK);
        if (!chunk)
            return NULL;
        if (__lsan_register_root_region)
            __lsan_register_root_region(chunk, CHUNK);
        rest = chunk;
        rest_size = CHUNK;
    }
    rest += size;
    rest_size -= size;
    return rest - size;
}

void memory_give_back(void *block, size_t size)
{
    if (block && size >= LARGE)
        munmap(block, size);
}
