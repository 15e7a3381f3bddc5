#include "agent/site/site.h"

#include <sys/stat.h>

#include "agent/site/keeper.h"
#include "agent/site/settings.h"
#include "agent/site/termination.h"
#include "build_config.h"
#include "client-lib/admission.h"
#include "client-lib/launch.h"
#include "client-lib/places.h"
#include "client-lib/wrapped.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

bool site_wants_profile(void)
{
    bool pause_only = false;
    text_to_switch(getenv("PERFD_PAUSE_ONLY"), &pause_only);
    return !pause_only;
}

static int find_places(char runtime[PATH_MAX], char daemon[PATH_MAX], const struct wrapped *wrapped,
                       struct error *error)
{
    if (path_beside_library(daemon, PERFD_DAEMON_FROM_LIBDIR, error) < 0)
        return -1;
    if (site_settings.runtime[0])
        return path_format(runtime, error, "%s", site_settings.runtime);
    return places_runtime(runtime, NULL, wrapped->pid ? wrapped->uid : geteuid(), error);
}

static uint64_t inode_of_store(const char *store)
{
    struct error ignored;
    struct stat status;
    return make_directories(store, &ignored) == 0 && stat(store, &status) == 0 ? status.st_ino : 0;
}

int site_find_collector(struct endpoint *collector, Wire__Hello *hello, struct error *error)
{
    char runtime[PATH_MAX], daemon[PATH_MAX];
    struct wrapped wrapped;
    wrapped_import(&wrapped);
    if (find_places(runtime, daemon, &wrapped, error) < 0)
        return -1;

    struct admission admission;
    if (!admission_import(&admission) && wrapped.wanted_pause) {
        admission.monitors = WIRE__PAUSE__STATE__NOT_PAUSED;
        admission.reason = "perfd-wrap did not run there; put it after the launcher";
    }
    static Wire__Pause pause = WIRE__PAUSE__INIT;
    pause.state = admission.monitors;
    pause.reason = (char *)admission.reason;
    pause.until_ms = admission.until_ms;
    hello->pause = &pause;

    endpoint_init(collector, admission.runtime[0] ? admission.runtime : runtime, daemon,
                  admission.service);
    if (!admission.service[0])
        termination_guard(collector, hello->token);
    else if (launch_read().first_on_node)
        hello->store_inode = inode_of_store(hello->store);
    return 0;
}

static void leave_at_exit(int status, void *unused)
{
    (void)status, (void)unused;
    keeper_leave();
    termination_yield();
}

/* Ahead of the agent's other constructors, so that its handler comes after theirs. */
__attribute__((constructor(101))) static void load(void)
{
    KEEP_ERRNO;
    struct wrapped wrapped;
    struct admission admission;
    struct error ignored;
    char runtime[PATH_MAX], daemon[PATH_MAX];
    on_exit(leave_at_exit, NULL);
    if (!wrapped_import(&wrapped) || wrapped.pid != getpid() || !wrapped.wanted_pause ||
        !admission_import(&admission) || !admission.keeper_wait_ms ||
        find_places(runtime, daemon, &wrapped, &ignored) < 0)
        return;
    keeper_note(runtime, daemon, admission.keeper_wait_ms);
    termination_guard(NULL, 0);
}
