#include "cli/wrap/select.h"

#include "support/cleanup.h"
#include "support/files.h"
#include "support/select/select.h"

int select_check(const char *path, struct error *error)
{
    if (!path[0])
        return error_set(error, "--select needs a file");
    CLEANUP(selection_clear) struct selection selection;
    return selection_load(&selection, path, error);
}

void select_export(const char *path)
{
    char absolute[PATH_MAX];
    struct error ignored;
    setenv("PERFD_SELECT", path_absolute(absolute, path, &ignored) == 0 ? absolute : path, 1);
}
