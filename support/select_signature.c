#include "support/select_signature.h"

#include <stdlib.h>
#include <string.h>

#include "support/cleanup.h"
#include "support/macros.h"
#include "support/select_types.h"
#include "support/text.h"

/* Where the parts lie in the text. */
struct layout {
    const char *name, *name_end;
    const char *parameters, *parameters_end; /* within the brackets; NULL if there are none */
};

static bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

/* Removes what only some tools print: unnamed scopes, ABI tags, and a closing note in square
 * brackets, which holds TAU's file and lines or GCC's template arguments. */
static void remove_decoration(char *text)
{
    static const char *const unnamed[] = {
        "(anonymous namespace)::", "{anonymous}::", "<unnamed>::"};
    char *to = text;
    while (*text && !text_starts_with(text, " [{") && !text_starts_with(text, " [with ")) {
        size_t skipped = text_starts_with(text, "[abi:") ? strcspn(text, "]") : 0;
        skipped += skipped && text[skipped];
        for (size_t i = 0; i < LENGTH(unnamed) && !skipped; i++)
            skipped = text_starts_with(text, unnamed[i]) ? strlen(unnamed[i]) : 0;
        if (skipped)
            text += skipped;
        else
            *to++ = *text++;
    }
    *to = '\0';
}

/* The bracket that closes the one at `open`, or else the text's end. */
static const char *closing(const char *open)
{
    const char *pair = strchr("()<>{}", *open);
    for (int depth = 0; *open; open++) {
        if ((depth += (*open == pair[0]) - (*open == pair[1])) == 0)
            break;
    }
    return open;
}

static bool is_operator(const char *text, const char *at)
{
    return (at == text || !types_is_letter(at[-1])) && text_starts_with(at, "operator") &&
           !types_is_letter(at[strlen("operator")]);
}

/* An operator's own marks open and close nothing. */
static const char *after_operator(const char *at)
{
    at += strlen("operator");
    at += strspn(at, " ");
    at += text_starts_with(at, "()") ? 2 : 0;
    return at + strcspn(at, "(");
}

/* What lies within a function has that function's signature as its scope. */
static const char *after_scope(const char *close)
{
    if (text_starts_with(close, ") const::"))
        return close + strlen(") const");
    return text_starts_with(close, ")::") ? close + 1 : NULL;
}

static struct layout lay_out(const char *text)
{
    struct layout layout = {.name = text, .name_end = text};
    for (const char *at = text; *at && !layout.parameters;) {
        const char *close = strchr("(<{", *at) ? closing(at) : at;
        if (is_blank(*at)) {
            at++;
        } else if (*at == '(' && !after_scope(close) &&
                   !text_starts_with(layout.name, "decltype")) {
            layout.parameters = at + 1;
            layout.parameters_end = close;
        } else {
            /* After a result, "*" makes a pointer. At the very start it is a wildcard. */
            if (at > text &&
                (is_blank(at[-1]) || (layout.name > text && strchr("*&", *layout.name))))
                layout.name = at;
            if (is_operator(text, at))
                at = after_operator(at);
            else
                at = after_scope(close) ? after_scope(close) : close + (*close != '\0');
            layout.name_end = at;
        }
    }
    return layout;
}

/* Each copy returns the place after its NUL. This one keeps a blank only between two words. */
static char *copy_tight(char *to, const char *text, const char *end)
{
    for (const char *start = to; text < end; text++) {
        if (!is_blank(*text))
            *to++ = *text;
        else if (to > start && types_is_letter(to[-1]) && types_is_letter(text[1]))
            *to++ = ' ';
    }
    *to = '\0';
    return to + 1;
}

static char *copy_without_arguments(char *to, const char *name)
{
    for (const char *at = name; *at;) {
        const char *end = at + 1;
        if (is_operator(name, at)) {
            end = at + strlen("operator");
            end += strspn(end, "<=>");
        } else if (*at == '<') {
            at = closing(at);
            at += *at != '\0';
            continue;
        }
        to = mempcpy(to, at, (size_t)(end - at));
        at = end;
    }
    *to = '\0';
    return to + 1;
}

bool signature_parse(struct signature *signature, const char *text)
{
    *signature = (struct signature){0};
    AUTO_FREE char *bare = strdup(text);
    char *to = bare ? malloc((3 + TYPES_GROWTH) * (strlen(text) + 1)) : NULL;
    if (!to)
        return false;
    remove_decoration(bare);
    struct layout layout = lay_out(bare);
    const char *end = layout.parameters ? layout.parameters_end : layout.name_end;

    to = copy_tight(signature->whole = to, bare, end + (layout.parameters && *end));
    to = copy_tight(signature->name = to, layout.name, layout.name_end);
    to = copy_without_arguments(signature->plain_name = to, signature->name);
    if (layout.name > bare)
        to = types_respell(signature->result = to, bare, layout.name);
    if (signature->result && !signature->result[0]) /* it was no more than "static" */
        signature->result = NULL;
    if (layout.parameters)
        types_respell(signature->parameters = to, layout.parameters, layout.parameters_end);
    if (signature->parameters && strcmp(signature->parameters, "void") == 0)
        signature->parameters[0] = '\0';
    return true;
}

void signature_clear(struct signature *signature)
{
    free(signature->whole);
    *signature = (struct signature){0};
}
