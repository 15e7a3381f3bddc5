#include "support/select/signature.h"

#include <stdlib.h>
#include <string.h>

#include "support/macros.h"
#include "support/select/types.h"
#include "support/text.h"

/* Where the parts lie in the text. */
struct layout {
    const char *name, *name_end;
    const char *parameters; /* their opening bracket, or else the text's end */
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
static bool ends_scope(const char *close)
{
    return text_starts_with(close, ")::") || text_starts_with(close, ") const::");
}

/* Passes one character of a name, or all of an operator or of what is in brackets. */
static const char *after_piece(const char *text, const char *at)
{
    if (is_operator(text, at))
        return after_operator(at);
    const char *close = strchr("(<{", *at) ? closing(at) : at;
    return ends_scope(close) ? close + strcspn(close, ":") : close + (*close != '\0');
}

static struct layout lay_out(const char *text)
{
    struct layout layout = {.name = text, .name_end = text};
    const char *at = text;
    while (*(at += strspn(at, " \t"))) {
        if (*at == '(' && !ends_scope(closing(at)) && !text_starts_with(layout.name, "decltype"))
            break;
        /* After a result, "*" makes a pointer. At the very start it is a wildcard. */
        if (at > layout.name_end || (layout.name > text && strchr("*&", *layout.name)))
            layout.name = at;
        layout.name_end = at = after_piece(text, at);
    }
    layout.parameters = at;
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

static void fill(struct signature *signature, char *to, const char *text)
{
    struct layout layout = lay_out(text);
    const char *close = *layout.parameters ? closing(layout.parameters) : layout.parameters;
    to = copy_tight(signature->whole = to, text, close + (*close != '\0'));
    to = copy_tight(signature->name = to, layout.name, layout.name_end);
    to = copy_without_arguments(signature->plain_name = to, signature->name);

    char *result = to, *parameters = types_respell(result, text, layout.name);
    signature->result = *result ? result : NULL;
    if (!*layout.parameters)
        return;
    types_respell(signature->parameters = parameters, layout.parameters + 1, close);
    if (strcmp(parameters, "void") == 0)
        *parameters = '\0';
}

bool signature_parse(struct signature *signature, const char *text)
{
    *signature = (struct signature){0};
    /* The text comes first, then three copies of parts of it, then its types. */
    size_t size = strlen(text) + 1;
    char *bare = signature->memory = malloc((4 + TYPES_GROWTH) * size);
    if (!bare)
        return false;
    remove_decoration(memcpy(bare, text, size));
    fill(signature, bare + size, bare);
    return true;
}

void signature_clear(struct signature *signature)
{
    free(signature->memory);
    *signature = (struct signature){0};
}
