#include "agent/select/binaries.h"

#include <pthread.h>
#include <stdio.h>

#include "agent/core/memory.h"
#include "agent/core/tables.h"
#include "client-lib/launch.h"
#include "client-lib/sieve.h"
#include "support/cleanup.h"
#include "support/hash.h"
#include "support/say.h"

struct binary {
    uint64_t key;
    const struct sieve_answer *given, *own; /* NULL without such a selection, or an answer */
    struct binary *next;
};

static struct binary *binaries;

/* Other threads wait while one asks, since they would only ask the same. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void unlock_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, unlock_in_child);
}

static const struct sieve_answer *ask(const struct object *object, const char *agent,
                                      const char *selection)
{
    char program[32]; /* which can be read even after it has been deleted or rebuilt */
    snprintf(program, sizeof program, "/proc/%d/exe", getpid());
    struct sieve_question question = {
        .agent = agent,
        .binary = object->name[0] ? object->name : program,
        .build_id = object->build_id,
        .selection = selection,
    };
    struct error error;
    const struct sieve_answer *answer = sieve_ask(&question, &error);
    if (answer && !answer->has_symbols)
        error_set(&error, "its symbols cannot be read, or were stripped");
    if ((!answer || !answer->has_symbols) && launch_read().first_on_node)
        say("perfd", "cannot select among the functions of %s, so all are timed: %s",
            object->name[0] ? object->name : program_invocation_short_name, error.text);
    return answer;
}

static struct binary *add(const struct object *object, uint64_t key, const char *agent,
                          struct selection *selection)
{
    tables_lock();
    struct binary *binary = memory_take(sizeof *binary);
    tables_unlock();
    if (!binary)
        return NULL;
    *binary = (struct binary){
        .key = key,
        .given = selection_has_lists(selection) ? ask(object, agent, selection->source) : NULL,
        .own = object->selection ? ask(object, agent, object->selection) : NULL,
        .next = binaries,
    };
    /* Without the names, there is no telling that a rule matched none. */
    bool has_names = binary->given && binary->given->has_symbols;
    for (size_t i = 0; i < selection->count; i++) {
        if (!has_names || sieve_matched(binary->given, i))
            store_relaxed(&selection->rules[i].matched, true);
    }
    return binaries = binary;
}

static const struct binary *find_or_add(const struct object *object, struct selection *selection)
{
    /* This takes the loader's lock, whose holder may be in a probe and waiting for ours. */
    struct object agent;
    if (!object_find((uintptr_t)&binaries, &agent))
        return NULL;
    uint64_t key = hash_text(hash_text(HASH_START, object->name), object->build_id);
    pthread_mutex_lock(&lock);
    struct binary *binary = binaries;
    while (binary && binary->key != key)
        binary = binary->next;
    if (!binary)
        binary = add(object, key, agent.name, selection);
    pthread_mutex_unlock(&lock);
    return binary;
}

bool binaries_leave_out(const struct object *object, struct selection *selection)
{
    const struct binary *binary = find_or_add(object, selection);
    uint64_t address = object->address - object->base;
    return binary && ((binary->given && sieve_leaves_out(binary->given, address)) ||
                      (binary->own && sieve_leaves_out(binary->own, address)));
}
