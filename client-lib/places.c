#include "client-lib/places.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

int places_store(char store[PATH_MAX], const char *given, struct error *error)
{
    if (given || (given = text_from_environment("PERFD_STORE")))
        return path_absolute(store, given, error);

    const char *data = text_from_environment("XDG_DATA_HOME");
    if (data && data[0] == '/')
        return path_format(store, error, "%s/perfd", data);
    const char *home = text_from_environment("HOME");
    if (home && home[0] == '/')
        return path_format(store, error, "%s/.local/share/perfd", home);
    return error_set(error, "there is no default store, as HOME is not set; set PERFD_STORE");
}

int places_runtime(char runtime[PATH_MAX], const char *given, uid_t uid, struct error *error)
{
    /* Not TMPDIR, which sites point at shared file systems, and not XDG_RUNTIME_DIR, which
     * batch systems copy to nodes where it does not exist. */
    char base[PATH_MAX];
    if (!given)
        given = text_from_environment("PERFD_RUNTIME_DIR");
    if (path_absolute(base, given ? given : "/tmp", error) < 0)
        return -1;
    return path_format(runtime, error, "%s/perfd-%u", base, uid);
}

int places_open_runtime(const char *runtime, bool create, struct error *error)
{
    if (create && make_directories(runtime, error) < 0)
        return -1;
    struct stat status;
    AUTO_CLOSE int fd = open(runtime, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) < 0)
        return error_errno(error, "cannot open the runtime directory %s", runtime);
    if (status.st_uid != geteuid() || status.st_mode & 077)
        return error_set(error,
                         "the runtime directory %s is not private to this user; "
                         "remove it, or set PERFD_RUNTIME_DIR",
                         runtime);
    return take_fd(&fd);
}
