#include "cli/cc/parts.h"

#include "build_config.h"
#include "support/files.h"

#define OWN_FILE "/proc/self/exe"

int parts_find(struct parts *parts, struct error *error)
{
    if (path_beside(parts->agent, OWN_FILE, PERFD_AGENT_FROM_BINDIR, error) < 0 ||
        path_beside(parts->headers, OWN_FILE, PERFD_HEADERS_FROM_BINDIR, error) < 0)
        return -1;
    return path_beside(parts->folder, parts->agent, "perfd", error);
}
