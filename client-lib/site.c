#include "client-lib/site.h"

#include <string.h>
#include <sys/stat.h>

#include "client-lib/launch.h"
#include "client-lib/places.h"
#include "support/cleanup.h"
#include "support/text.h"

char *site_expand(const char *setting)
{
    char node[PROTOCOL_NAME_LIMIT + 1];
    launch_node(node);
    return config_expand(setting, geteuid(), node);
}

/* NULL, for places.h to decide, unless it is the site's turn. */
static char *site_setting(const char *variable, const char *setting)
{
    return setting && !text_from_environment(variable) ? site_expand(setting) : NULL;
}

/* Users make their own directories in a shared one, so another could have taken the name. */
static int check_owner(const char *setting, struct error *error)
{
    const char *code = config_user_code(setting);
    if (!code)
        return 0;
    AUTO_FREE char *head = must_format("%.*s", (int)(strchrnul(code, '/') - setting), setting);
    AUTO_FREE char *own = site_expand(head);
    struct stat status;
    if (lstat(own, &status) == 0 && status.st_uid != geteuid() && status.st_uid != 0)
        return error_set(error, "%s belongs to user %u; tell the admin, or set PERFD_STORE", own,
                         status.st_uid);
    return 0;
}

int site_store(char store[PATH_MAX], const struct config *config, const char *flag,
               struct error *error)
{
    AUTO_FREE char *setting = flag ? NULL : site_setting("PERFD_STORE", config->store);
    if (setting && check_owner(config->store, error) < 0)
        return -1;
    return places_store(store, flag ? flag : setting, error);
}

int site_runtime(char runtime[PATH_MAX], const struct config *config, struct error *error)
{
    AUTO_FREE char *setting = site_setting("PERFD_RUNTIME_DIR", config->runtime_dir);
    return places_runtime(runtime, setting, geteuid(), error);
}

int site_service_runtime(char runtime[PATH_MAX], const struct config *config, struct error *error)
{
    AUTO_FREE char *state_dir = site_expand(config->state_dir);
    AUTO_FREE char *users = must_format("%s/" PLACES_SITE_USERS, state_dir);
    return places_runtime(runtime, users, geteuid(), error);
}
