#include "cli/site.h"

#include "client-lib/places.h"
#include "support/cleanup.h"
#include "support/text.h"

/* NULL, for places.h to decide, unless it is the site's turn. */
static char *site_setting(const char *variable, const char *setting)
{
    return setting && !text_from_environment(variable) ? config_expand(setting) : NULL;
}

int site_store(char store[PATH_MAX], const struct config *config, const char *flag,
               struct error *error)
{
    AUTO_FREE char *setting = flag ? NULL : site_setting("PERFD_STORE", config->store);
    return places_store(store, flag ? flag : setting, error);
}

int site_runtime(char runtime[PATH_MAX], const struct config *config, struct error *error)
{
    AUTO_FREE char *setting = site_setting("PERFD_RUNTIME_DIR", config->runtime_dir);
    return places_runtime(runtime, setting, geteuid(), error);
}
