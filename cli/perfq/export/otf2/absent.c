/* Takes the place of the other files here in a build without the OTF2 library. */
#include "cli/perfq/export/otf2/archive.h"

int archive_check_place(const char *path, struct error *error)
{
    return error_set(error,
                     "cannot export to %s: this perfq was built without OTF2; build it where "
                     "pkg-config finds otf2 3.0 or later, or use --to perfetto",
                     path);
}

int archive_write(struct excerpt *excerpt, const char *path)
{
    return archive_check_place(path, &excerpt->request->error);
}
