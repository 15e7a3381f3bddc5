#include "cli/perfq/context.h"

#include "support/files.h"
#include "support/text.h"

int context_store(char store[PATH_MAX], const char *flag, struct error *error)
{
    const char *given = flag ? flag : text_from_environment("PERFD_STORE");
    return given ? path_absolute(store, given, error) : error_set(error, "no store was named");
}

const char *context_job(void)
{
    return text_from_environment("PERFD_JOB");
}

void context_refresh(const char *store)
{
    (void)store;
}
