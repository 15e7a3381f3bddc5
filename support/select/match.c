#include "support/select/match.h"

#include <string.h>
#include <sys/param.h>

#include "support/text.h"

/* A routine, taken apart once for all the rules. */
struct candidate {
    const struct routine *routine;
    struct signature spellings[ROUTINE_SPELLINGS];
    size_t count;
};

enum {
    STAR_IS_WILD = 1,
    ANY_CASE = 2
};

static bool is_wild(char character, int how)
{
    return character == '#' || (character == '*' && how & STAR_IS_WILD);
}

/* Not tolower, which heeds the application's locale. */
static int fold(char character, int how)
{
    return how & ANY_CASE && character >= 'A' && character <= 'Z' ? character | 0x20 : character;
}

/* Tries the text, and each end of it that follows the separator, if there is one. Once a wildcard
 * is reached, no later end can do better.
 * Not fnmatch, to which the brackets and stars of C's types mean something. */
static bool fits_an_end(const char *pattern, const char *text, const char *separator, int how)
{
    const char *start = pattern, *after_wild = NULL, *retry = text;
    while (*text) {
        if (is_wild(*pattern, how)) {
            after_wild = ++pattern;
            retry = text;
        } else if (*pattern == '?' || fold(*pattern, how) == fold(*text, how)) {
            pattern++, text++;
        } else if (after_wild) {
            pattern = after_wild;
            text = ++retry;
        } else if (separator && (retry = strstr(retry, separator))) {
            pattern = start;
            text = retry += strlen(separator);
        } else {
            return false;
        }
    }
    while (is_wild(*pattern, how))
        pattern++;
    return !*pattern;
}

static bool fits(const char *pattern, const char *text, int how)
{
    return fits_an_end(pattern, text, NULL, how);
}

static bool file_fits(const char *pattern, const char *path)
{
    if (!strchr(pattern, '/'))
        return fits(pattern, text_basename(path), STAR_IS_WILD);
    while (text_starts_with(pattern, "./") || text_starts_with(pattern, "../"))
        pattern += strcspn(pattern, "/") + 1;
    return fits_an_end(pattern, path, "/", STAR_IS_WILD);
}

/* A name on its own may leave out scopes; one in a signature is complete, as it is for TAU. */
static bool name_fits(const struct signature *rule, const char *pattern,
                      const struct signature *routine, bool is_fortran)
{
    int how = (strstr(pattern, "operator") ? 0 : STAR_IS_WILD) | (is_fortran ? ANY_CASE : 0);
    bool has_arguments = strcmp(rule->name, rule->plain_name) != 0;
    const char *name = has_arguments ? routine->name : routine->plain_name;
    if (text_starts_with(pattern, "::"))
        return fits(pattern + 2, name, how);
    if (!is_fortran && (rule->result || rule->parameters))
        return fits(pattern, name, how);
    return fits_an_end(pattern, name, "::", how);
}

/* With no name to go by, a part that cannot be checked would let every routine through. */
static bool part_fits(const struct signature *rule, const char *pattern, const char *part)
{
    return !pattern || (part ? fits(pattern, part, 0) : rule->name[strspn(rule->name, "#*")]);
}

static bool spelling_fits(const struct signature *rule, const struct signature *routine,
                          enum routine_language language)
{
    if (language == ROUTINE_FORTRAN) /* its rules are names, whatever stands around them */
        return part_fits(rule, rule->result, NULL) && part_fits(rule, rule->parameters, NULL) &&
               name_fits(rule, rule->name, routine, true);
    /* As in C itself, "f()" says nothing of the parameters. */
    bool is_open = language == ROUTINE_C && rule->parameters && strstr(rule->whole, "()");
    if (name_fits(rule, rule->name, routine, false) &&
        part_fits(rule, rule->result, routine->result) &&
        (is_open || part_fits(rule, rule->parameters, routine->parameters)))
        return true;
    /* A wildcard can also span the parts: "#Matrix#" fits a function that takes one. */
    return (rule->whole[0] == '#' || rule->result || rule->parameters) &&
           fits(rule->whole, routine->whole, 0);
}

static bool rule_fits(const struct rule *rule, const struct candidate *candidate)
{
    const struct routine *routine = candidate->routine;
    if (rule->file && !(routine->file && file_fits(rule->file, routine->file)))
        return false;
    for (size_t i = 0; rule->routine && i < candidate->count; i++) {
        if (spelling_fits(&rule->parts, &candidate->spellings[i], routine->language))
            return true;
    }
    return rule->file && !rule->routine;
}

/* TAU's users end a name with "#" to spare themselves the parameters. */
static bool rule_names(const struct rule *rule, const struct candidate *candidate)
{
    char name[256];
    size_t length = strcspn(rule->parts.name, "#*?");
    const char *rest = rule->parts.name + length;
    if (candidate->count == 0 || length >= sizeof name || rest[strspn(rest, "#")])
        return false;
    *(char *)mempcpy(name, rule->parts.name, length) = '\0';
    return name_fits(&rule->parts, name, &candidate->spellings[0],
                     candidate->routine->language == ROUTINE_FORTRAN);
}

static struct verdict judge(struct selection *selection, const struct candidate *candidate)
{
    struct verdict verdict = {0};
    bool is_in[RULE_KINDS] = {0};
    for (size_t i = 0; i < selection->count; i++) {
        struct rule *rule = &selection->rules[i];
        if (!rule_fits(rule, candidate))
            continue;
        store_relaxed(&rule->matched, true);
        is_in[rule->kind] = true;
        if (rule->kind == RULE_INCLUDE)
            verdict.is_named |= rule_names(rule, candidate);
        if (rule->kind == RULE_LOOPS)
            verdict.loop_levels = MAX(verdict.loop_levels, rule->levels);
    }
    if (is_in[RULE_EXCLUDE] || is_in[RULE_FILE_EXCLUDE] ||
        (candidate->routine->file && selection->count_of[RULE_FILE_INCLUDE] &&
         !is_in[RULE_FILE_INCLUDE]))
        return (struct verdict){0};
    verdict.is_timed = is_in[RULE_INCLUDE] || !selection->count_of[RULE_INCLUDE];
    return verdict;
}

struct verdict selection_judge(struct selection *selection, const struct routine *routine)
{
    struct candidate candidate = {.routine = routine};
    for (size_t i = 0; i < ROUTINE_SPELLINGS; i++) {
        if (routine->spellings[i])
            candidate.count +=
                signature_parse(&candidate.spellings[candidate.count], routine->spellings[i]);
    }
    for (size_t i = 1; i < candidate.count; i++) {
        if (!candidate.spellings[i].result) /* a linker's name has none */
            candidate.spellings[i].result = candidate.spellings[0].result;
    }
    struct verdict verdict = judge(selection, &candidate);
    while (candidate.count > 0)
        signature_clear(&candidate.spellings[--candidate.count]);
    return verdict;
}

bool selection_lists_name(struct selection *selection, enum rule_kind list, const char *name)
{
    bool is_listed = false;
    for (size_t i = 0; i < selection->count; i++) {
        struct rule *rule = &selection->rules[i];
        if (rule->kind == list && fits(rule->routine, name, STAR_IS_WILD)) {
            store_relaxed(&rule->matched, true);
            is_listed = true;
        }
    }
    return is_listed;
}
