#include "support/flags.h"

#include <stdio.h>
#include <string.h>

#include "support/text.h"

#define MOST_OPTIONS 64

static void refuse_unknown(const char *word, const struct option *known, struct error *error)
{
    const char *names[MOST_OPTIONS];
    size_t count = 0;
    for (; count < MOST_OPTIONS && known[count].name; count++)
        names[count] = known[count].name;
    char name[64];
    const char *bare = word + strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(bare, "="), bare);
    const char *nearest = text_nearest(name, names, count);
    if (nearest && strcmp(nearest, name) == 0 && strchr(word, '=') && word[1] == '-')
        error_set(error, "--%s takes no value", name);
    else if (nearest)
        error_set(error, "unknown option %s; did you mean --%s?", word, nearest);
    else
        error_set(error, "unknown option %s", word);
}

int flags_next(int argc, char **argv, const char *letters, const struct option *known,
               struct error *error)
{
    opterr = 0;
    int at = optind, flag = getopt_long(argc, argv, letters, known, NULL);
    if (flag == ':')
        error_set(error, "%s needs a value", argv[at]);
    else if (flag == '?')
        refuse_unknown(argv[at], known, error);
    else
        return flag;
    return FLAGS_WRONG;
}
