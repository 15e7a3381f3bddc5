#include "support/select/types.h"

#include <string.h>

struct speller {
    char *start, *to;
    bool has_type; /* so a further word is a parameter's name */
    /* The words of an integer type come in any order, and are written when it ends. */
    int unsigneds, shorts, longs, ints;
};

struct word {
    const char *text;
    size_t length;
};

bool types_is_letter(char character)
{
    char lower = (char)(character | 0x20);
    return (lower >= 'a' && lower <= 'z') || (character >= '0' && character <= '9') ||
           character & 0x80 || (character && strchr("_$#?", character));
}

/* `list` has a blank before and after each of its words. */
static bool is_among(struct word word, const char *list)
{
    for (const char *at = list; (at = memmem(at, strlen(at), word.text, word.length)); at++) {
        if (at[-1] == ' ' && at[word.length] == ' ')
            return true;
    }
    return false;
}

static void end_integer(struct speller *speller)
{
    if (speller->unsigneds)
        speller->to = stpcpy(speller->to, "unsigned");
    if (speller->shorts)
        speller->to = stpcpy(speller->to, "short");
    for (int i = 0; i < speller->longs; i++)
        speller->to = stpcpy(speller->to, "long");
    if (speller->ints && !speller->unsigneds && !speller->shorts && !speller->longs)
        speller->to = stpcpy(speller->to, "int");
    speller->unsigneds = speller->shorts = speller->longs = speller->ints = 0;
}

static bool take_integer_word(struct speller *speller, struct word word)
{
    speller->unsigneds += is_among(word, " unsigned size_t ");
    speller->shorts += is_among(word, " short ");
    speller->longs += is_among(word, " long size_t ");
    speller->ints += is_among(word, " int ");
    return is_among(word, " unsigned short long int size_t ");
}

static void take_word(struct speller *speller, struct word word)
{
    if (is_among(word, " const volatile restrict __restrict __restrict__ signed struct class union "
                       "enum typename static extern inline virtual explicit constexpr "))
        return;
    bool is_wanted = !speller->has_type || is_among(word, " char double float ") ||
                     memchr(word.text, '#', word.length);
    if (!take_integer_word(speller, word) && is_wanted) {
        end_integer(speller);
        speller->to = mempcpy(speller->to, word.text, word.length);
    }
    speller->has_type = true;
}

static void take_mark(struct speller *speller, char mark)
{
    static const char string[] = "basic_string<char>"; /* as the demangler has it */
    end_integer(speller);
    *speller->to++ = mark;
    speller->has_type = strchr("*&>", mark);
    size_t length = strlen(string);
    if ((size_t)(speller->to - speller->start) >= length &&
        memcmp(speller->to - length, string, length) == 0)
        speller->to = stpcpy(speller->to - length, "string");
}

/* The ">" that closes the template's arguments that `at` is among. */
static const char *end_of_arguments(const char *at, const char *end)
{
    for (int depth = 1; at < end; at++) {
        if ((depth += (*at == '<') - (*at == '>')) == 0)
            break;
    }
    return at;
}

char *types_respell(char *to, const char *text, const char *end)
{
    struct speller speller = {.start = to, .to = to};
    int depth = 0;
    for (const char *at = text; at < end;) {
        struct word word = {at, 0};
        while (at < end && types_is_letter(*at))
            at++, word.length++;
        if (word.length > 0) {
            if (at[0] != ':')
                take_word(&speller, word);
        } else if (*at == ',' && depth > 0) { /* the others are mostly defaults, and left out */
            at = end_of_arguments(at, end);
        } else if (*at == '[') { /* an array is passed as a pointer */
            take_mark(&speller, '*');
            at += strcspn(at, "]");
        } else {
            depth += (*at == '<') - (*at == '>');
            if (!strchr(" \t:()]", *at))
                take_mark(&speller, *at);
            at++;
        }
    }
    end_integer(&speller);
    *speller.to = '\0';
    return speller.to + 1;
}
