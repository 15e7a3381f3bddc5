#include "collectd/service/state_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "collectd/service/log.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/files.h"

/* Two files take turns. A rename over the old one would have ext4 send the new one to the disk at
 * once, which is half of the service's work for a job. */
static int swap_in(const char *name, const char *text, struct error *error)
{
    AUTO_FREE char *spare = must_format(".%s.spare", name);
    AUTO_CLOSE int fd = open(spare, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    size_t size = strlen(text);
    if (fd < 0 || write_at(fd, text, size, 0) < 0 || ftruncate(fd, (off_t)size) < 0 ||
        (renameat2(AT_FDCWD, spare, AT_FDCWD, name, RENAME_EXCHANGE) < 0 &&
         rename(spare, name) < 0))
        return error_errno(error, "cannot write %s", name);
    return 0;
}

int state_file_write(const char *name, json_t *value, bool durable, struct error *error)
{
    json_auto_t *owned = value;
    if (!owned)
        return error_set(error, "cannot write %s: some of its text is not UTF-8", name);
    AUTO_FREE char *text = json_dumps(owned, JSON_COMPACT);
    if (!text)
        return error_errno(error, "cannot write %s", name);
    return durable ? replace_file(name, text, strlen(text), error) : swap_in(name, text, error);
}

json_t *state_file_read(const char *name)
{
    json_error_t fault;
    json_t *value = json_load_file(name, 0, &fault);
    if (!value && access(name, F_OK) == 0)
        log_line(LOG_ERR, "cannot read %s in the state directory: %s", name, fault.text);
    return value;
}

int state_file_lock(const char *name, pid_t *holder, struct error *error)
{
    AUTO_CLOSE int fd = open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    struct flock lock = {.l_type = F_WRLCK};
    if (fd >= 0 && TEMP_FAILURE_RETRY(fcntl(fd, holder ? F_SETLK : F_SETLKW, &lock)) == 0)
        return take_fd(&fd);
    error_errno(error, "cannot lock %s in the state directory", name);
    if (holder)
        *holder = fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_pid : 0;
    return -1;
}
