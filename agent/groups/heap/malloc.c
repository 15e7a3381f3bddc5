/* The C library's allocator, or whichever stands in for it. Its blocks are passed on as they are.
 */
#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/param.h>

#include "agent/groups/frame/ledger.h"
#include "agent/groups/heap/calls.h"
#include "support/say.h"

__thread struct heap_thread heap_thread __attribute__((tls_model("initial-exec")));

#define ALLOCATOR(name) \
    NEXT_OF(name);      \
    TRACED_REGION(name##_region, #name, "heap")

ALLOCATOR(malloc);
ALLOCATOR(calloc);
ALLOCATOR(realloc);
ALLOCATOR(reallocarray);
ALLOCATOR(free);
ALLOCATOR(posix_memalign);
ALLOCATOR(aligned_alloc);
ALLOCATOR(memalign);
ALLOCATOR(valloc);
ALLOCATOR(pvalloc);

/* All that dlerror calls are found at the first allocation, before there can be an error. A look-up
 * from inside dlerror would free the record that it is filling in. */
COLD static void find_allocator(void)
{
    struct next *const all[] = {&next_malloc, &next_calloc, &next_realloc, &next_free};
    for (size_t i = 0; i < LENGTH(all); i++)
        next_address(all[i]);
}

ALWAYS_INLINE void *allocator_address(struct next *next)
{
    void *address = load_relaxed(&next->address);
    if (likely(address))
        return address;
    find_allocator();
    return next_address(next);
}

#define NEXT_ALLOCATOR(name) ((__typeof__(&name))allocator_address(&next_##name))

/* What dlsym gets while it is asked where the allocator is. It is never used again. */
static max_align_t early[256];
static size_t early_count;

static bool is_early(const void *block)
{
    return unlikely((uintptr_t)block - (uintptr_t)early < sizeof early);
}

COLD static void *allocate_early(size_t bytes)
{
    size_t units = MIN(bytes, sizeof early) / sizeof *early + 1;
    size_t end = __atomic_add_fetch(&early_count, units, __ATOMIC_RELAXED);
    return end <= LENGTH(early) ? &early[end - units] : NULL;
}

COLD static void *move_early(void *old, size_t bytes)
{
    void *block = NEXT(malloc) ? NEXT(malloc)(bytes) : allocate_early(bytes);
    if (block && old)
        memmove(block, old, MIN(bytes, sizeof early - (size_t)((char *)old - (char *)early)));
    return block;
}

/* The first call beneath an operator is part of it. The operator ends the call, and counts a block.
 */
ALWAYS_INLINE bool joins_operator(struct traced_origin origin)
{
    if (!heap_is_in_operator(origin))
        return false;
    heap_thread.operation.stack = 0;
    heap_set_inside(origin.stack);
    return true;
}

/* An operator rounds its size up, but the program asked for no more than it said. */
static void *hand_to_operator(void *block, size_t bytes)
{
    struct operation *operation = &heap_thread.operation;
    operation->block = block;
    if (bytes - operation->bytes > operation->alignment)
        operation->bytes = bytes;
    heap_set_inside(0);
    return block;
}

ALWAYS_INLINE void *end_allocation(const struct traced *call, void *block, size_t bytes)
{
    if (likely(block))
        heap_count_block(call, block, bytes);
    heap_set_inside(0);
    return block;
}

/* The body of a wrapper. `make` calls `next`, and gives the block. */
#define ALLOCATE(name, bytes, make)                                         \
    ({                                                                      \
        __auto_type next = NEXT_ALLOCATOR(name);                            \
        void *block;                                                        \
        if (unlikely(!next)) {                                              \
            block = allocate_early(bytes);                                  \
        } else if (heap_is_inside(TRACED_ORIGIN)) {                         \
            block = (make);                                                 \
        } else if (joins_operator(TRACED_ORIGIN)) {                         \
            block = hand_to_operator(make, bytes);                          \
        } else {                                                            \
            struct traced call = heap_begin(&name##_region, TRACED_ORIGIN); \
            block = (make);                                                 \
            traced_end(&call);                                              \
            end_allocation(&call, block, bytes);                            \
        }                                                                   \
        block;                                                              \
    })

static size_t product(size_t count, size_t size)
{
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

EXPORT void *malloc(size_t size)
{
    return ALLOCATE(malloc, size, next(size));
}

EXPORT void *calloc(size_t nmemb, size_t size)
{
    return ALLOCATE(calloc, product(nmemb, size), next(nmemb, size));
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    return ALLOCATE(aligned_alloc, size, next(alignment, size));
}

EXPORT void *memalign(size_t alignment, size_t size)
{
    return ALLOCATE(memalign, size, next(alignment, size));
}

EXPORT void *valloc(size_t size)
{
    return ALLOCATE(valloc, size, next(size));
}

EXPORT void *pvalloc(size_t size)
{
    return ALLOCATE(pvalloc, size, next(size));
}

EXPORT int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    int result = ENOMEM;
    ALLOCATE(posix_memalign, size, (result = next(memptr, alignment, size)) == 0 ? *memptr : NULL);
    return result;
}

/* A block that changes its size is freed, and is allocated anew by this site. Without a result, it
 * was freed if no bytes were asked for, and is otherwise as it was. */
#define REALLOCATE(name, old, bytes, ...)                           \
    __auto_type next = NEXT_ALLOCATOR(name);                        \
    if (unlikely(!next) || is_early(old))                           \
        return move_early(old, bytes);                              \
    if (heap_is_inside(TRACED_ORIGIN))                              \
        return next(old, __VA_ARGS__);                              \
    struct traced call = heap_begin(&name##_region, TRACED_ORIGIN); \
    struct block known;                                             \
    bool is_known = books_withdraw(old, &known);                    \
    void *block = next(old, __VA_ARGS__);                           \
    traced_end(&call);                                              \
    if (is_known && (block || !(bytes)))                            \
        books_free(call.path, known);                               \
    else if (is_known)                                              \
        books_restore(call.path, old, known);                       \
    return end_allocation(&call, block, bytes)

EXPORT void *realloc(void *ptr, size_t size)
{
    REALLOCATE(realloc, ptr, size, size);
}

EXPORT void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
    REALLOCATE(reallocarray, ptr, product(nmemb, size), nmemb, size);
}

EXPORT void free(void *ptr)
{
    __auto_type next = NEXT_ALLOCATOR(free);
    if (unlikely(!next) || is_early(ptr))
        return;
    if (heap_is_inside(TRACED_ORIGIN)) {
        next(ptr);
        return;
    }
    if (joins_operator(TRACED_ORIGIN)) {
        struct operation *operation = &heap_thread.operation;
        operation->has_freed = books_withdraw(ptr, &operation->freed);
        next(ptr);
    } else {
        heap_set_inside(TRACED_ORIGIN.stack);
        struct block known;
        bool is_known = books_withdraw(ptr, &known);
        struct traced call = heap_begin(&free_region, TRACED_ORIGIN);
        next(ptr);
        traced_end(&call);
        if (is_known)
            books_free(call.path, known);
    }
    heap_set_inside(0);
}

/* Other libraries' handlers may run in the child before ours, and must not touch what is shared. */
static __thread uintptr_t inside_at_fork __attribute__((tls_model("initial-exec")));

static void before_fork(void)
{
    inside_at_fork = heap_thread.inside;
    heap_set_inside(UINTPTR_MAX);
}

static void in_parent(void)
{
    heap_set_inside(inside_at_fork);
}

static void in_child(void)
{
    books_forget();
    heap_set_inside(inside_at_fork);
}

/* A program that is not position-independent may have an address for malloc, without the code. */
static bool program_defines_malloc(void)
{
    void *first = dlsym(RTLD_DEFAULT, "malloc");
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    return !next_is_ours(first) && dladdr1(first, &info, (void **)&symbol, RTLD_DL_SYMENT) &&
           symbol && symbol->st_shndx != SHN_UNDEF;
}

__attribute__((constructor)) static void load(void)
{
    KEEP_ERRNO;
    OWN_CALLS;
    if (heap_thread_sanitizer) {
        if (perfd_ledger_is_open())
            say("perfd", "the heap is not recorded in a program with ThreadSanitizer");
        return;
    }
    pthread_atfork(before_fork, in_parent, in_child);
    books_open();
    if (perfd_ledger_is_open() && program_defines_malloc())
        perfd_traced_count_loss(LOSS_OWN_MALLOC);
}
