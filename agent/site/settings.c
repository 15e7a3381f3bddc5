#include "agent/site/settings.h"

#include <sys/socket.h>
#include <sys/stat.h>

#include "build_config.h"
#include "client-lib/spawn.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

#define WAIT_S 5

struct site_settings site_settings;

/* A file that is named but missing is a fault, which perfd-wrap puts into words. */
static bool site_has_any(void)
{
    struct stat status;
    const char *named = text_from_environment("PERFD_CONFIG");
    return stat(named ? named : PERFD_DEFAULT_CONFIG, &status) == 0 ? status.st_size > 0
                                                                    : named != NULL;
}

static int ask(struct error *error)
{
    char wrap[PATH_MAX];
    int ends[2];
    if (path_beside_library(wrap, PERFD_WRAP_FROM_LIBDIR, error) < 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(error, "cannot start perfd-wrap");
    AUTO_CLOSE int ours = ends[0];
    int started = spawn_daemon((char *[]){wrap, SITE_SETTINGS_FLAG, NULL}, environ, ends[1], error);
    close(ends[1]);
    if (started < 0)
        return -1;
    setsockopt(ours, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = WAIT_S},
               sizeof(struct timeval));
    if (recv(ours, &site_settings, sizeof site_settings, 0) != sizeof site_settings)
        return error_set(error, "%s gave no answer", wrap);
    return 0;
}

void settings_load(void)
{
    struct error error;
    if (site_has_any() && ask(&error) < 0) {
        site_settings = (struct site_settings){0};
        error_set(&site_settings.problem, "cannot read the site's settings: %s", error.text);
    }
}
