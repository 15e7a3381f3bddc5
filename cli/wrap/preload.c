#include "cli/wrap/preload.h"

#include <string.h>

#include "build_config.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/text.h"
#include "support/words.h"

#define SAMPLING_LIBRARY "libperfd-sampling.so"

static bool is_listed(const char *list, const char *item)
{
    AUTO_FREE char *whole = must_format(":%s:", list), *part = must_format(":%s:", item);
    return strstr(whole, part);
}

static void add_to_list(const char *variable, const char *item, bool first)
{
    const char *list = text_from_environment(variable);
    if (list && is_listed(list, item))
        return;
    AUTO_FREE char *joined =
        list ? must_format("%s:%s", first ? item : list, first ? list : item) : must_strdup(item);
    setenv(variable, joined, 1);
}

static void put_first(const char *library)
{
    if (strchr(library, ' ')) { /* LD_PRELOAD splits at spaces, but the search path does not */
        AUTO_FREE char *directory = must_directory_of(library);
        add_to_list("LD_LIBRARY_PATH", directory, false);
        library = text_basename(library);
    }
    add_to_list("LD_PRELOAD", library, true);
}

static bool is_ours(const char *library)
{
    const char *name = text_basename(library);
    return strcmp(name, text_basename(PERFD_AGENT_FROM_BINDIR)) == 0 ||
           text_starts_with(name, "libperfd-group-") || strcmp(name, SAMPLING_LIBRARY) == 0;
}

void preload_undo(void)
{
    const char *given = getenv("LD_PRELOAD");
    AUTO_FREE char *list = must_strdup(given ? given : "");
    unsetenv("LD_PRELOAD");
    for (char *rest = list, *item; (item = strsep(&rest, ": "));) {
        if (item[0] && !is_ours(item))
            add_to_list("LD_PRELOAD", item, false);
    }
}

/* Ours go first, so that they see calls before another tool does. The groups come ahead of the
 * agent, which wraps a few of their calls and would seem to be the caller. */
void preload(const char *agent, group_set groups, bool samples_by_signal, struct error *warning)
{
    preload_undo();
    put_first(agent);
    AUTO_FREE char *directory = must_directory_of(agent);
    AUTO_FREE char *sampling = must_format("%s/perfd/" SAMPLING_LIBRARY, directory);
    if (samples_by_signal && access(sampling, R_OK) == 0)
        put_first(sampling);
    AUTO_WORDS char **names = groups_libraries(groups);
    for (size_t i = words_count(names); i-- > 0;) {
        AUTO_FREE char *library = must_format("%s/perfd/%s", directory, names[i]);
        if (access(library, R_OK) == 0)
            put_first(library);
        else if (!warning->text[0])
            error_errno(warning, "running without the trace group in %s", library);
    }
    /* A program with AddressSanitizer would refuse to start behind any other library. */
    add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0", true);
}
