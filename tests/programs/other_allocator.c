/* An allocator to be preloaded. It passes requests on to glibc, and says whom it served. */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

void *__libc_malloc(size_t size);

static atomic_bool used;

void *malloc(size_t size)
{
    used = 1;
    return __libc_malloc(size);
}

__attribute__((destructor)) static void report(void)
{
    if (used)
        dprintf(1, "the other allocator served %s\n", program_invocation_short_name);
}
