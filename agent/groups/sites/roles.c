#include "agent/groups/sites/roles.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/groups/frame/ledger.h"
#include "agent/groups/sites/functions.h"
#include "support/hash.h"
#include "support/macros.h"

/* Lists are words with commas between. */
#define C_GIVERS                                                                                \
    "strdup,strndup,wcsdup,asprintf,vasprintf,__asprintf_chk,__vasprintf_chk,getline,getdelim," \
    "__getdelim,realpath,canonicalize_file_name,getcwd,get_current_dir_name,reallocarray,"      \
    "scandir,tempnam,tsearch,_obstack_begin,_obstack_newchunk"
#define CXX_HELPERS                                                                            \
    "_Znw,_Zna,_ZSt,_ZNSt,_ZNKSt,_ZNSa,_ZNSs,_ZNSb,_ZN9__gnu_cxx,_ZNK9__gnu_cxx,_ZZNSt,_ZZSt," \
    "__cxa_allocate_"
/* The library's templates that the user's code is inlined into. */
#define CXX_HOSTS "_M_invoke,_M_run,__invoke,__thread_proxy,__function6__func,EUl,E3$_"
#define CXX_LOCKS "__gthread_,_ZNSt18condition_variable"
#define FORTRAN_IO "_gfortran_st_,_gfortran_transfer_"

static bool starts_with(const char *text, const char *word, size_t length)
{
    return strncmp(text, word, length) == 0;
}

static bool equals(const char *text, const char *word, size_t length)
{
    return starts_with(text, word, length) && (!text[length] || text[length] == '@');
}

static bool contains(const char *text, const char *word, size_t length)
{
    return memmem(text, strlen(text), word, length);
}

/* A C or Fortran name whole, or one part of a C++ name. */
static bool names(const char *symbol, const char *word, size_t length)
{
    for (const char *at = symbol; (at = memmem(at, strlen(at), word, length)); at++) {
        const char *digits = at, *rest = at + length + (at[length] == '_');
        while (digits > symbol && digits[-1] >= '0' && digits[-1] <= '9')
            digits--;
        bool begins = at == symbol || (at - symbol > 5 && starts_with(at - 5, "_MOD_", 5));
        if ((begins && (!*rest || *rest == '.')) ||
            (starts_with(symbol, "_Z", 2) && digits < at && strtoul(digits, NULL, 10) == length))
            return true;
    }
    return false;
}

static bool any_word(const char *text, bool (*fits)(const char *, const char *, size_t),
                     const char *list)
{
    while (list && *(list += strspn(list, ", "))) {
        size_t length = strcspn(list, ", ");
        if (fits(text, list, length))
            return true;
        list += length;
    }
    return false;
}

static bool is_giver(const char *symbol)
{
    return any_word(symbol, equals, C_GIVERS);
}

static bool is_fortran_io(const char *symbol)
{
    return any_word(symbol, starts_with, FORTRAN_IO);
}

static const char *skipped; /* the user's own list */

static bool is_helper(const char *symbol)
{
    return (symbol[0] == '_' && any_word(symbol, starts_with, CXX_HELPERS) &&
            !any_word(symbol, contains, CXX_HOSTS)) ||
           (symbol[0] == '_' && any_word(symbol, contains, CXX_LOCKS)) ||
           any_word(symbol, names, skipped);
}

static const struct rule {
    const char *libraries; /* how their files' names start */
    enum role usual, exceptional;
    bool (*is_exception)(const char *symbol);
    bool spans; /* the exceptions lie together, and so do the nameless functions between them */
} rules[] = {
    {"libperfd-group-", ROLE_WRAPPER, ROLE_WRAPPER, NULL, false},
    {"libperfd", ROLE_AGENT, ROLE_AGENT, NULL, false},
    {"libstdc++.,libc++.,libc++abi.,libifcore,libflang,libjemalloc,libtcmalloc,libmimalloc",
     ROLE_HELPER, ROLE_HELPER, NULL, false},
    {"libc.so,libc-2.,ld-,ld64.,libdl.,libpthread.", ROLE_KEEPER, ROLE_GIVER, is_giver, false},
    {"libgfortran", ROLE_HELPER, ROLE_KEEPER, is_fortran_io, true},
    {NULL, ROLE_USER, ROLE_HELPER, is_helper, false},
};

/* The list only grows, at the head. Two threads may each add the same binary. */
static struct binary {
    struct binary *next;
    uint64_t key;
    size_t count;
    struct function exceptions[];
} * binaries;

static const struct rule *rule_for(const char *path)
{
    const char *slash = strrchr(path, '/');
    const struct rule *rule = rules;
    while (rule->libraries && !any_word(slash ? slash + 1 : path, starts_with, rule->libraries))
        rule++;
    return rule;
}

static void add_exception(struct binary *binary, const struct rule *rule, struct function function)
{
    struct function *first = binary->exceptions;
    if (rule->spans && binary->count) {
        first->start = MIN(first->start, function.start);
        first->end = MAX(first->end, function.end);
    } else {
        first[binary->count++] = (struct function){NULL, function.start, function.end};
    }
}

static struct binary *read_binary(const struct object *object, const struct rule *rule,
                                  uint64_t key)
{
    struct functions functions = functions_open(object->name[0] ? object->name : "/proc/self/exe");
    long memory =
        syscall(SYS_mmap, NULL, sizeof(struct binary) + functions.count * sizeof(struct function),
                PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
    struct binary *binary = memory == -1 ? NULL : (struct binary *)memory;
    if (!binaries)
        skipped = getenv("PERFD_HEAP_SKIP");
    for (size_t i = 0; binary && i < functions.count; i++) {
        struct function function = functions_get(&functions, i);
        if (function.name && rule->is_exception(function.name))
            add_exception(binary, rule, function);
    }
    functions_close(&functions);
    if (!binary)
        return NULL;
    binary->key = key;
    while (!__atomic_compare_exchange_n(&binaries, &binary->next, binary, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return binary;
}

enum role role_of(uintptr_t return_address)
{
    struct object object;
    if (!perfd_traced_object(return_address - 1, &object))
        return ROLE_USER;
    const struct rule *rule = rule_for(object.name);
    if (!rule->is_exception)
        return rule->usual;

    uint64_t key = hash_text(hash_text(HASH_START, object.name), object.build_id);
    const struct binary *binary = load_acquire(&binaries);
    while (binary && binary->key != key)
        binary = binary->next;
    if (!binary)
        binary = read_binary(&object, rule, key);
    uintptr_t address = return_address - 1 - object.base;
    for (size_t i = 0; binary && i < binary->count; i++) {
        if (address >= binary->exceptions[i].start && address < binary->exceptions[i].end)
            return rule->exceptional;
    }
    return rule->usual;
}
