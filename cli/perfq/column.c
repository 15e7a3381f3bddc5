#include "cli/perfq/column.h"

#include <string.h>

#include "cli/perfq/suggest.h"

int columns_find(struct columns columns, const char *name, struct error *error)
{
    AUTO_TEXTS struct texts known = {0};
    for (size_t i = 0; i < columns.count; i++) {
        if (strcmp(columns.items[i].name, name) == 0)
            return (int)i;
        texts_add(&known, "%s", columns.items[i].name);
    }
    return suggest(error, "column", name, &known);
}

bool column_is_quantity(const struct column *column)
{
    return column->type != COLUMN_TEXT && column->type != COLUMN_ID;
}
