#include "agent/life/identity.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "agent/site/settings.h"
#include "client-lib/places.h"
#include "support/hash.h"
#include "support/proc.h"
#include "support/quote.h"
#include "support/say.h"
#include "support/text.h"

static void format_key(char text[17], uint64_t key)
{
    snprintf(text, 17, "%016" PRIx64, key);
}

void identity_set_command(struct identity *identity, char **argv)
{
    /* The name that exec was given: a script's own, not its interpreter's. */
    const char *file = (const char *)getauxval(AT_EXECFN);
    snprintf(identity->program, sizeof identity->program, "%s",
             file ? text_basename(file) : program_invocation_short_name);

    size_t length = 0;
    for (char **word = argv; word && *word && length < sizeof identity->command; word++)
        length += (size_t)snprintf(identity->command + length, sizeof identity->command - length,
                                   "%s%s", word == argv ? "" : " ", *word);
}

static void name_job(struct identity *identity)
{
    const char *job = text_from_environment("PERFD_JOB");
    if (job || (job = launch_batch_job()))
        snprintf(identity->job, sizeof identity->job, "%s", job);
    else
        launch_name_job(identity->launch.key, identity->job);
}

static void add_launcher(struct identity *identity, uint64_t key)
{
    size_t at = identity->hello.n_launcher_keys++;
    format_key(identity->wrapper_keys[at], key);
    identity->launcher_keys[at] = identity->wrapper_keys[at];
}

/* Wrappers from number `first` outwards only started this run. */
static void name_launchers(struct identity *identity, size_t first)
{
    identity->hello.launcher_keys = identity->launcher_keys;
    identity->hello.n_launcher_keys = 0;
    for (size_t i = first; i < WRAPPED_DEPTH && identity->wrapped.keys[i]; i++)
        add_launcher(identity, identity->wrapped.keys[i]);
    uint64_t hidden = wrapped_hidden_key();
    if (hidden)
        add_launcher(identity, hidden);
}

static uint32_t interval_ms(void)
{
    double seconds;
    if (!protocol_interval(getenv("PERFD_INTERVAL"), &seconds))
        seconds = site_settings.interval_s > 0 ? site_settings.interval_s : 1;
    return (uint32_t)(seconds * 1000 + 0.5);
}

int identity_read(struct identity *identity, struct stamp start, bool is_forked,
                  struct error *error)
{
    identity->launch = launch_read();
    wrapped_import(&identity->wrapped);
    if (places_store(identity->store, site_settings.store[0] ? site_settings.store : NULL, error) <
        0)
        return -1;
    if (!identity->job[0])
        name_job(identity);
    identity->own_key = 0;
    identity->is_forked = is_forked;
    launch_node(identity->node);
    format_key(identity->run_key, identity->wrapped.keys[0]);

    identity->start = (Wire__Stamp)WIRE__STAMP__INIT;
    identity->start.ticks = start.ticks;
    identity->start.monotonic_ns = start.monotonic_ns;
    identity->start.wall_ns = start.wall_ns;

    Wire__Hello *hello = &identity->hello;
    *hello = (Wire__Hello)WIRE__HELLO__INIT;
    hello->token = proc_token(getpid());
    hello->image = hash_number(hello->token, clock_ns(CLOCK_MONOTONIC));
    hello->store = identity->store;
    hello->job = identity->job;
    hello->run_key = identity->run_key;
    hello->node = identity->node;
    hello->program = identity->program;
    hello->command = identity->command;
    hello->rank = identity->launch.rank;
    hello->world_size = identity->launch.size;
    hello->start = &identity->start;
    hello->problem_told = identity->wrapped.problem_told;
    hello->interval_ms = interval_ms();
    name_launchers(identity, 1);
    return 0;
}

void identity_announce(const struct identity *identity)
{
    if (identity->launch.rank != 0)
        return;
    char job[QUOTED_SIZE(PROTOCOL_NAME_LIMIT)];
    quote_into(job, identity->job);
    say("perfd", "job %s (see: perfq --job %s)", identity->job, job);
}

void identity_stand_alone(struct identity *identity)
{
    Wire__Hello *hello = &identity->hello;
    if (identity->is_forked) {
        hello->rank = 0;
        hello->world_size = 1;
    }
    uint64_t key = hello->world_size > 1 ? identity->launch.key : hello->token;
    identity->own_key = hash_text(hash_text(key, identity->program), "probes");
    format_key(identity->run_key, identity->own_key);
    name_launchers(identity, 0);
}

void identity_set_world(struct identity *identity, int rank, int size, const char *library)
{
    /* A world of one may have started itself, beneath a launcher that knows nothing of it. */
    uint64_t key = size == 1 ? identity->hello.image : identity->launch.key;
    format_key(identity->run_key, hash_text(key, "MPI"));
    snprintf(identity->mpi_library, sizeof identity->mpi_library, "%s", library);
    identity->hello.mpi_library = identity->mpi_library;
    identity->hello.rank = (uint32_t)rank;
    identity->hello.world_size = (uint32_t)size;
    name_launchers(identity, 0);
    if (identity->own_key)
        add_launcher(identity, identity->own_key);
}
