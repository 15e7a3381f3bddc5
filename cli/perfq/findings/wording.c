#include "cli/perfq/findings/wording.h"

#include <math.h>
#include <string.h>

#include "cli/perfq/render/cell.h"
#include "support/alloc.h"
#include "support/quote.h"

/* A line is a run of these. */
struct piece {
    enum {
        PIECE_TEXT,
        PIECE_FIGURE,
        PIECE_CONDITION,
        PIECE_PLURAL
    } kind;
    const char *start; /* of the text, or of the figure's name */
    size_t length;
};

/* Returns what follows the piece, or NULL if a brace opens none. */
static const char *next_piece(const char *at, struct piece *piece)
{
    if (at[0] != '{' || at[1] == '{') {
        *piece = (struct piece){PIECE_TEXT, at, at[0] == '{' ? 1 : strcspn(at, "{")};
        return at + piece->length + (at[0] == '{');
    }
    const char *name = at + 1 + (at[1] == '?');
    *piece = (struct piece){at[1] == '?' ? PIECE_CONDITION : PIECE_FIGURE, name,
                            strspn(name, WORD_LETTERS)};
    const char *end = name + piece->length;
    if (piece->kind == PIECE_FIGURE && strncmp(end, ":s", 2) == 0) {
        piece->kind = PIECE_PLURAL;
        end += 2;
    }
    return piece->length > 0 && *end == '}' ? end + 1 : NULL;
}

int wording_check(const char *line, struct error *error)
{
    struct piece piece;
    for (const char *at = line, *next; *at; at = next) {
        if (!(next = next_piece(at, &piece)))
            return error_set(error, "\"%.20s\" starts none of {name}, {?name}, {name:s} and {{",
                             at);
    }
    return 0;
}

static char *text_of(const struct piece *piece)
{
    return must_format("%.*s", (int)piece->length, piece->start);
}

int wording_check_figures(const struct texts *lines, json_t *figures, struct error *error)
{
    struct piece piece;
    for (size_t i = 0; i < lines->count; i++) {
        for (const char *at = lines->items[i]; at && *at;) {
            at = next_piece(at, &piece);
            AUTO_FREE char *name = text_of(&piece);
            if (piece.kind != PIECE_TEXT && !json_object_get(figures, name))
                return error_set(error, "{%s} is no column of its queries, and no threshold", name);
        }
    }
    return 0;
}

/* Whether the name's last word is this one. */
static bool ends_in(const char *name, const char *word)
{
    const char *last = strrchr(name, '_');
    return strcmp(last ? last + 1 : name, word) == 0;
}

bool figure_is_share(const char *name)
{
    return ends_in(name, "share");
}

char *wording_of_time(double seconds)
{
    if (seconds == 0)
        return must_strdup("0 s");
    if (seconds >= 3 * 3600)
        return must_format("%.1f hours", seconds / 3600);
    if (seconds >= 600)
        return must_format("%.0f minutes", seconds / 60);
    return must_strdup(SPELL(cell_real(seconds), COLUMN_DURATION));
}

static char *spell_number(const char *name, json_t *figure)
{
    double number = json_number_value(figure);
    if (ends_in(name, "s") || ends_in(name, "seconds"))
        return wording_of_time(number);
    if (figure_is_share(name))
        return must_format("%.0f%%", 100 * number);
    if (ends_in(name, "bytes"))
        return must_strdup(number == 0 ? "0 B" : SPELL(cell_real(number), COLUMN_BYTES));
    if (number != trunc(number) || fabs(number) >= 1e18)
        return must_format("%.1f", number);
    bool is_id = ends_in(name, "rank") || ends_in(name, "line");
    return must_strdup(SPELL(cell_integer(llround(number)), is_id ? COLUMN_ID : COLUMN_COUNT));
}

static char *spell_for_shell(json_t *figure)
{
    if (json_is_string(figure))
        return quote_for_shell(json_string_value(figure));
    return must_format("%.15g", json_number_value(figure));
}

/* NULL if the piece keeps its line from applying. */
static char *fill_piece(const struct piece *piece, json_t *figures, enum wording_use use)
{
    AUTO_FREE char *text = text_of(piece);
    if (piece->kind == PIECE_TEXT)
        return TAKE(text);
    json_t *figure = json_object_get(figures, text);
    if (!figure || json_is_null(figure))
        return NULL;
    if (piece->kind == PIECE_CONDITION)
        return json_is_string(figure) || json_number_value(figure) != 0 ? must_strdup("") : NULL;
    if (piece->kind == PIECE_PLURAL)
        return must_strdup(json_number_value(figure) == 1 ? "" : "s");
    if (use == WORDING_COMMAND)
        return spell_for_shell(figure);
    return json_is_string(figure) ? must_strdup(json_string_value(figure))
                                  : spell_number(text, figure);
}

static char *fill_line(const char *line, json_t *figures, enum wording_use use)
{
    struct piece piece;
    AUTO_TEXTS struct texts parts = {0};
    for (const char *at = line; at && *at;) {
        at = next_piece(at, &piece);
        char *part = fill_piece(&piece, figures, use);
        if (!part)
            return NULL;
        *array_push(&parts) = part;
    }
    return texts_join(&parts, "", SIZE_MAX);
}

char *wording_fill(const struct texts *lines, json_t *figures, enum wording_use use)
{
    AUTO_TEXTS struct texts filled = {0};
    for (size_t i = 0; i < lines->count && (use == WORDING_ALL || filled.count == 0); i++) {
        char *line = fill_line(lines->items[i], figures, use);
        if (line)
            *array_push(&filled) = line;
    }
    return filled.count > 0 ? texts_join(&filled, " ", SIZE_MAX) : NULL;
}
