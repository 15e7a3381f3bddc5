#include "client-lib/admission.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client-lib/launch.h"

#define PREFIX "PERFD_SITE_"

struct name {
    char text[64];
};

static struct name name_of(uint64_t scope, const char *part)
{
    struct name name;
    snprintf(name.text, sizeof name.text, PREFIX "%016" PRIX64 "_%s", scope, part);
    return name;
}

static const char *get(uint64_t scope, const char *part)
{
    const char *value = getenv(name_of(scope, part).text);
    return value ? value : "";
}

static void set(uint64_t scope, const char *part, const char *value)
{
    if (value[0])
        setenv(name_of(scope, part).text, value, 1);
}

bool admission_import(struct admission *admission)
{
    *admission = ADMISSION_NONE;
    uint64_t scope = launch_job_scope();
    char *numbers = (char *)get(scope, "PAUSE");
    if (!numbers[0])
        return false;
    admission->monitors = (Wire__Pause__State)strtol(numbers, &numbers, 10);
    admission->until_ms = strtoll(numbers, &numbers, 10);
    admission->keeper_wait_ms = strtoll(numbers, &numbers, 10);
    admission->reason = get(scope, "REASON");
    admission->service = get(scope, "SERVICE");
    admission->runtime = get(scope, "RUNTIME");
    return true;
}

static void drop_all(void)
{
    for (size_t i = 0; environ[i];) {
        struct name name;
        size_t length = strcspn(environ[i], "=");
        snprintf(name.text, sizeof name.text, "%.*s", (int)length, environ[i]);
        if (strncmp(name.text, PREFIX, strlen(PREFIX)) != 0 || !getenv(name.text) ||
            unsetenv(name.text) < 0)
            i++;
    }
}

void admission_export(const struct admission *admission)
{
    drop_all();
    if (admission->monitors == WIRE__PAUSE__STATE__NO_MONITORS && !admission->service[0])
        return;
    char numbers[64];
    snprintf(numbers, sizeof numbers, "%d+%" PRId64 "+%" PRId64, admission->monitors,
             admission->until_ms, admission->keeper_wait_ms);
    uint64_t scope = launch_job_scope();
    set(scope, "PAUSE", numbers);
    set(scope, "REASON", admission->reason);
    set(scope, "SERVICE", admission->service);
    set(scope, "RUNTIME", admission->runtime);
}
