/* C++'s new and delete. The next library's operators do the work, so exceptions, the new_handler
 * and the program's own replacements are as they were. An exception that passes through these
 * frames only closes the call, so they hold nothing else that would have to be undone. */
#include <dlfcn.h>

#include "agent/groups/heap/calls.h"

TRACED_REGION(new_region, "operator new", "heap");
TRACED_REGION(new_array_region, "operator new[]", "heap");
TRACED_REGION(delete_region, "operator delete", "heap");
TRACED_REGION(delete_array_region, "operator delete[]", "heap");

/* No form has more than three arguments, and all are words. */
typedef void *any_operator(uintptr_t, uintptr_t, uintptr_t);

struct form {
    struct next *next;
    struct region *region;
    bool is_aligned;
    enum {
        UNJUDGED,
        USES_MALLOC, /* the C++ library's: its blocks are seen there */
        HAS_OWN_HEAP /* that of an allocator such as jemalloc */
    } way;
};

NEXT_OF(malloc);

static bool has_own_heap(struct form *form)
{
    if (unlikely(load_relaxed(&form->way) == UNJUDGED)) {
        KEEP_ERRNO;
        OWN_CALLS;
        Dl_info own, allocator;
        bool is_one = dladdr(next_address(form->next), &own) &&
                      dladdr(next_address(&next_malloc), &allocator) &&
                      own.dli_fbase == allocator.dli_fbase;
        store_relaxed(&form->way, is_one ? HAS_OWN_HEAP : USES_MALLOC);
    }
    return load_relaxed(&form->way) == HAS_OWN_HEAP;
}

static void *allocate(struct form *form, struct traced_origin origin, uintptr_t bytes,
                      uintptr_t second, uintptr_t third)
{
    any_operator *next = next_address(form->next);
    if (heap_is_inside(origin) || heap_is_in_operator(origin))
        return next(bytes, second, third);
    struct traced call = heap_begin(form->region, origin);
    heap_thread.operation = (struct operation){
        .stack = origin.stack, .bytes = bytes, .alignment = form->is_aligned ? second : 1};
    heap_set_inside(0);

    TRACED_UNWINDS;
    void *block = next(bytes, second, third);

    heap_set_inside(origin.stack);
    heap_thread.operation.stack = 0;
    traced_end(&call);
    const void *from_malloc = TAKE(heap_thread.operation.block);
    if (from_malloc)
        heap_count_block(&call, from_malloc, heap_thread.operation.bytes);
    else if (block && block != heap_thread.operation.latest && has_own_heap(form))
        heap_count_block(&call, block, bytes);
    heap_set_inside(0);
    return block;
}

static void release(struct form *form, struct traced_origin origin, uintptr_t block,
                    uintptr_t second, uintptr_t third)
{
    any_operator *next = next_address(form->next);
    if (heap_is_inside(origin) || heap_is_in_operator(origin)) {
        next(block, second, third);
        return;
    }
    heap_set_inside(origin.stack);
    struct block known;
    bool is_known = has_own_heap(form) && books_withdraw((const void *)block, &known);
    struct traced call = heap_begin(form->region, origin);
    struct operation *operation = &heap_thread.operation;
    operation->stack = origin.stack;
    heap_set_inside(0);

    next(block, second, third);

    heap_set_inside(origin.stack);
    operation->stack = 0;
    traced_end(&call);
    if (is_known)
        books_free(call.path, known);
    if (operation->has_freed)
        books_free(call.path, operation->freed);
    operation->has_freed = false;
    heap_set_inside(0);
}

#define OPERATOR(result, symbol, work, region, is_aligned)                          \
    NEXT_DEFINE(next##symbol, #symbol, NULL);                                       \
    EXPORT result wrap##symbol(uintptr_t first, uintptr_t second,                   \
                               uintptr_t third) __asm__(#symbol);                   \
    EXPORT result wrap##symbol(uintptr_t first, uintptr_t second, uintptr_t third)  \
    {                                                                               \
        static struct form form = {&next##symbol, &(region), is_aligned, UNJUDGED}; \
        work(&form, TRACED_ORIGIN, first, second, third);                           \
    }

#define NEW(suffix, is_aligned)                                              \
    OPERATOR(void *, _Znwm##suffix, return allocate, new_region, is_aligned) \
    OPERATOR(void *, _Znam##suffix, return allocate, new_array_region, is_aligned)

#define DELETE(suffix)                                            \
    OPERATOR(void, _ZdlPv##suffix, release, delete_region, false) \
    OPERATOR(void, _ZdaPv##suffix, release, delete_array_region, false)

NEW(, false)
NEW(RKSt9nothrow_t, false)
NEW(St11align_val_t, true)
NEW(St11align_val_tRKSt9nothrow_t, true)

DELETE()
DELETE(m)
DELETE(RKSt9nothrow_t)
DELETE(St11align_val_t)
DELETE(mSt11align_val_t)
DELETE(St11align_val_tRKSt9nothrow_t)
