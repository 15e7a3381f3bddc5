/* perfd: the daemon on each node. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "build_config.h"
#include "client-lib/spawn.h"
#include "collectd/private.h"
#include "support/files.h"
#include "support/say.h"

/* All but the collector is a program apart, so that root loads nothing that reads profiles. */
int main(int argc, char **argv)
{
    if ((argc == 3 || argc == 4) && strcmp(argv[1], "--collect") == 0 && argv[2][0] == '/')
        return private_serve(SPAWN_FD, argv[2], argv[3]);

    struct error error;
    char service[PATH_MAX];
    if (path_beside(service, "/proc/self/exe", PERFD_SERVICE_FROM_BINDIR, &error) == 0) {
        execv(service, argv);
        error_errno(&error, "cannot run %s", service);
    }
    say("perfd", "%s", error.text);
    return EXIT_FAILURE;
}
