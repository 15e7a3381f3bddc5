/* perfd: the daemon on each node. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "build_config.h"
#include "client-lib/spawn.h"
#include "collectd/private.h"
#include "support/say.h"

static const char usage[] =
    "Usage: perfd --help | --version\n"
    "\n"
    "Collects what the ranks on this node record, and publishes it for perfq.\n"
    "perfd-wrap starts it when it is needed, and it leaves when the ranks have gone.\n";

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--collect") == 0 && argv[2][0] == '/')
        return private_serve(SPAWN_FD, argv[2]);
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        return puts("perfd " PERFD_VERSION) < 0;
    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0))
        return fputs(usage, stdout) < 0;
    say("perfd", "perfd-wrap starts this daemon by itself (see: perfd --help)");
    return 2;
}
