/* The compiler's unwinder takes microseconds for each frame. So it is asked once, and what it says
 * of a return address is kept: a later walk just steps over frames of known sizes. */
#include "agent/groups/sites/site.h"

#include <unwind.h>

#include "agent/groups/frame/ledger.h"
#include "agent/groups/sites/roles.h"

#define MOST_FRAMES 64
#define LESSON_BITS 15
#define WAYS 8
#define WORD sizeof(uintptr_t)

/* One word, so that threads share them without a lock. */
union lesson {
    struct {
        uint64_t key : 45;
        uint64_t role : 3;
        uint64_t words : 8; /* in its frame; 0 if it has to be unwound each time */
        uint64_t link : 8;  /* which of them is the next return address */
    };
    uint64_t whole;
};

#define MOST_WORDS 255

static union lesson lessons[1 << LESSON_BITS];

struct walk {
    uintptr_t first, stack;
    uintptr_t at;     /* the return address whose frame starts at `stack` */
    uintptr_t keeper; /* the outermost keeper's, unless a giver has called it */
    uintptr_t site;   /* `first`, until a better one is found */
    int frames;
};

/* Other code may come to lie where a library was, and then the epoch has changed. */
ALWAYS_INLINE uint64_t key_of(uintptr_t address)
{
    static const uint64_t *epoch;
    if (unlikely(!load_relaxed(&epoch)))
        store_relaxed(&epoch, perfd_traced_epoch());
    return hash_spread(address + load_relaxed(load_relaxed(&epoch))) >> 19 | 1;
}

/* Where the lesson is, or else where it would go. */
ALWAYS_INLINE union lesson *place_of(uint64_t key)
{
    union lesson *ways = &lessons[(key >> (45 - LESSON_BITS)) & ~(WAYS - 1UL)];
    for (int i = 0; i < WAYS; i++) {
        union lesson lesson = {.whole = load_relaxed(&ways[i].whole)};
        if (lesson.key == key || !lesson.whole)
            return &ways[i];
    }
    return &ways[(key >> 1) % WAYS];
}

/* All zeros if nothing is known. */
ALWAYS_INLINE union lesson recall(uintptr_t address)
{
    uint64_t key = key_of(address);
    union lesson lesson = {.whole = load_relaxed(&place_of(key)->whole)};
    return lesson.key == key ? lesson : (union lesson){0};
}

static void keep(union lesson lesson)
{
    store_relaxed(&place_of(lesson.key)->whole, lesson.whole);
}

static union lesson learn_role(uintptr_t address)
{
    union lesson lesson = recall(address);
    if (!lesson.whole) {
        lesson = (union lesson){.key = key_of(address), .role = role_of(address)};
        keep(lesson);
    }
    return lesson;
}

/* Takes in the frame at walk->at. True if the walk has found its site. */
ALWAYS_INLINE bool arrives(struct walk *walk, enum role role)
{
    if (role == ROLE_USER)
        walk->site = walk->keeper ? walk->keeper : walk->at;
    else if (role == ROLE_AGENT)
        walk->site = 0;
    else if (role == ROLE_KEEPER || role == ROLE_GIVER)
        walk->keeper = role == ROLE_KEEPER ? walk->at : 0;
    return role == ROLE_USER || role == ROLE_AGENT || ++walk->frames == MOST_FRAMES;
}

/* A frame that has had two sizes, as with alloca, is marked by a link without words. */
static void learn_frame(const struct walk *walk, uintptr_t next, uintptr_t next_stack)
{
    union lesson lesson = learn_role(walk->at);
    uintptr_t words = (next_stack - walk->stack) / WORD, link = words;
    if (lesson.words == words || (!lesson.words && lesson.link))
        return;
    while (words <= MOST_WORDS && link > 0 && ((const uintptr_t *)walk->stack)[link - 1] != next)
        link--;
    bool is_steady = !lesson.words && words <= MOST_WORDS && link > 0;
    lesson.words = is_steady ? words : 0;
    lesson.link = is_steady ? link - 1 : 1;
    keep(lesson);
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument)
{
    struct walk *walk = argument;
    uintptr_t address = _Unwind_GetIP(context), stack = _Unwind_GetCFA(context);
    if (!walk->at && (address != walk->first || stack != walk->stack))
        return _URC_NO_REASON; /* one of the wrapper's own */
    if (!address)
        return _URC_END_OF_STACK;
    if (walk->at)
        learn_frame(walk, address, stack);
    walk->at = address;
    walk->stack = stack;
    return arrives(walk, learn_role(address).role) ? _URC_END_OF_STACK : _URC_NO_REASON;
}

COLD static uintptr_t unwind(uintptr_t caller, uintptr_t stack)
{
    KEEP_ERRNO;
    OWN_CALLS;
    struct walk walk = {.first = caller, .site = caller, .stack = stack};
    if (learn_role(caller).role != ROLE_USER)
        _Unwind_Backtrace(visit, &walk);
    return walk.site;
}

uintptr_t site_find(uintptr_t caller, uintptr_t stack)
{
    struct walk walk = {.site = caller, .stack = stack, .at = caller};
    for (;;) {
        union lesson lesson = recall(walk.at);
        if (likely(lesson.whole) && arrives(&walk, lesson.role))
            return walk.site;
        if (unlikely(!lesson.words))
            return unwind(caller, stack);
        walk.at = ((const uintptr_t *)walk.stack)[lesson.link];
        walk.stack += lesson.words * WORD;
    }
}

bool site_is_users(uintptr_t site)
{
    return site && recall(site).role == ROLE_USER;
}
