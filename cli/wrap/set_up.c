#include "cli/wrap/set_up.h"

#include <sys/resource.h>

#include "cli/program.h"
#include "cli/wrap/who.h"
#include "support/cleanup.h"
#include "support/quote.h"
#include "support/say.h"

#define LEAST_ADDRESS_SPACE (16 << 20)

static void announce(const struct options *options, const struct prepared *prepared)
{
    if (options->pause_only) {
        say(WHO, prepared->is_paused ? "the site's monitors are paused; nothing is recorded"
                                     : "the site names no monitors to pause; nothing is recorded");
        return;
    }
    AUTO_FREE char *job = quote_for_shell(prepared->job);
    AUTO_FREE char *store = options->store ? quote_for_shell(getenv("PERFD_STORE")) : NULL;
    say(WHO, "job %s (see: perfq --job %s%s%s)", prepared->job, job, store ? " --store " : "",
        store ? store : "");
}

/* The loader stops a program whose libraries do not fit. */
static bool has_no_room(struct error *why)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) < 0 || limit.rlim_cur >= LEAST_ADDRESS_SPACE)
        return false;
    error_set(why, "ulimit -v is below %d KiB, which leaves no room for the agent",
              LEAST_ADDRESS_SPACE >> 10);
    return true;
}

void set_up(const struct options *options, const struct task *task)
{
    struct error why, error;
    struct prepared prepared;
    struct launch launch = launch_read();
    enum preloading preloading =
        has_no_room(&why) ? PRELOAD_HARMS : program_preloading(task->program, &why);
    const char *reason = preloading == PRELOAD_WORKS || options->pause_only ? NULL : why.text;
    bool may_preload = preloading != PRELOAD_HARMS;
    if ((may_preload || options->pause_only) &&
        prepare(options, task, &launch, may_preload, &prepared, &error) < 0)
        reason = error.text;

    if (!launch.first_on_node)
        return;
    if (reason)
        say(WHO, "%s; running without a %s", reason, options->pause_only ? "pause" : "profile");
    else if (prepared.warning.text[0])
        say(WHO, "%s", prepared.warning.text);
    else if (launch.rank == 0 && !options->quiet && !prepared.is_inherited)
        announce(options, &prepared);
}
