#include "collectd/service/state_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "collectd/service/log.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/files.h"

int state_file_write(const char *name, json_t *value, bool durable, struct error *error)
{
    json_auto_t *owned = value;
    if (!owned)
        return error_set(error, "cannot write %s: some of its text is not UTF-8", name);
    if (durable) {
        AUTO_FREE char *text = json_dumps(owned, 0);
        return text ? replace_file(name, text, strlen(text), error)
                    : error_errno(error, "cannot write %s", name);
    }
    AUTO_FREE char *copy = must_format(".%s.part", name);
    if (json_dump_file(owned, copy, JSON_COMPACT) < 0 || rename(copy, name) < 0)
        return error_errno(error, "cannot write %s", name);
    return 0;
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
