#include "cli/perfq/render/column.h"

#include <string.h>

#include "support/alloc.h"
#include "support/suggest.h"

int columns_find(struct columns columns, const char *name, struct error *error)
{
    AUTO_TEXTS struct texts known = {0};
    for (size_t i = 0; i < columns.count; i++) {
        if (strcmp(columns.items[i].name, name) == 0)
            return (int)i;
        texts_add_once(&known, columns.items[i].name);
    }
    return suggest(error, "column", name, &known);
}

static bool remove_suffix(char *text, const char *suffix)
{
    char *colon = strrchr(text, ':');
    if (!colon || strcmp(colon, suffix) != 0)
        return false;
    *colon = '\0';
    return true;
}

int columns_read_sort(struct columns columns, const char *text, struct sort *sort,
                      struct error *error)
{
    AUTO_FREE char *name = must_strdup(text);
    bool upwards = remove_suffix(name, ":asc");
    sort->downwards = !upwards && remove_suffix(name, ":desc");
    sort->column = columns_find(columns, name, error);
    if (sort->column < 0)
        return -1;
    enum column_type type = columns.items[sort->column].type;
    sort->downwards |= !upwards && type != COLUMN_TEXT && type != COLUMN_ID;
    return 0;
}
