#include "cli/perfq/render/whole_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "support/alloc.h"
#include "support/cleanup.h"

int whole_file_open(struct whole_file *file, const char *path, struct error *error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    file->given = path;
    if (exists && !S_ISREG(status.st_mode)) {
        file->stream = fopen(path, "we");
    } else if (!exists || access(path, W_OK) == 0) {
        char *real = realpath(path, NULL); /* a link stays one */
        file->path = real ? real : must_strdup(path);
        AUTO_FREE char *draft = must_format("%s.unfinished-%d", file->path, (int)getpid());
        file->stream = fopen(draft, "wxe");
        file->draft = file->stream ? TAKE(draft) : NULL;
        if (file->stream && exists)
            fchmod(fileno(file->stream), status.st_mode & ACCESSPERMS);
    }
    return file->stream ? 0 : error_errno(error, "cannot write %s", path);
}

int whole_file_commit(struct whole_file *file, struct error *error)
{
    bool failed = ferror(file->stream);
    if (fclose(TAKE(file->stream)) != 0 || failed ||
        (file->draft && rename(file->draft, file->path) < 0))
        return error_errno(error, "cannot write %s", file->given);
    free(TAKE(file->draft));
    return 0;
}

void whole_file_close(struct whole_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->draft)
        unlink(file->draft);
    free(file->draft);
    free(file->path);
}
