#include "sql/read/node_list.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "support/alloc.h"

#define MOST_RANGES_SHOWN 8
#define MOST_DIGITS 18

static size_t stem_length(const char *name)
{
    size_t length = strlen(name), stem = length;
    while (stem > 0 && length - stem < MOST_DIGITS && isdigit((unsigned char)name[stem - 1]))
        stem--;
    return stem;
}

static bool have_one_stem(const char *a, const char *b)
{
    size_t stem = stem_length(a);
    return stem == stem_length(b) && a[stem] && b[stem] && strncmp(a, b, stem) == 0;
}

static bool follows(const char *name, const char *before)
{
    const char *digits = before + stem_length(before);
    AUTO_FREE char *next = must_format("%.*s%0*lld", (int)(digits - before), before,
                                       (int)strlen(digits), strtoll(digits, NULL, 10) + 1);
    return have_one_stem(name, before) && strcmp(name, next) == 0;
}

/* Takes names of one stem, from `at`, while there is room for their ranges. Returns the next. */
static size_t add_group(struct texts *groups, const struct texts *names, size_t at, size_t *room)
{
    char *const *all = names->items;
    size_t start = at, stem = stem_length(all[start]);
    AUTO_TEXTS struct texts ranges = {0};
    do {
        size_t first = at++;
        while (at < names->count && follows(all[at], all[at - 1]))
            at++;
        if (at - first == 1)
            texts_add(&ranges, "%s", all[first] + stem);
        else
            texts_add(&ranges, "%s-%s", all[first] + stem, all[at - 1] + stem);
    } while (--*room > 0 && at < names->count && have_one_stem(all[at], all[start]));
    AUTO_FREE char *numbers = texts_join(&ranges, ",", SIZE_MAX);
    if (at - start == 1)
        texts_add(groups, "%s", all[start]);
    else
        texts_add(groups, "%.*s[%s]", (int)stem, all[start], numbers);
    return at;
}

char *node_list_text(struct texts *names)
{
    texts_sort_unique(names);
    AUTO_TEXTS struct texts groups = {0};
    size_t at = 0;
    for (size_t room = MOST_RANGES_SHOWN; at < names->count && room > 0;)
        at = add_group(&groups, names, at, &room);
    AUTO_FREE char *shown = texts_join(&groups, ",", SIZE_MAX);
    return at < names->count ? must_format("%s and %zu more", shown, names->count - at)
                             : TAKE(shown);
}
