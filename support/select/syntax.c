#include "support/select/syntax.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "support/text.h"

#define BLANKS " \t\f\v"
#define MOST_LEVELS 100
#define MOST_RULES 100000 /* each takes some 200 bytes in every rank, however short it is */

struct section {
    const char *begin, *end;
    enum rule_kind kind;
};

static const struct section sections[] = {
    {"BEGIN_INCLUDE_LIST", "END_INCLUDE_LIST", RULE_INCLUDE},
    {"BEGIN_EXCLUDE_LIST", "END_EXCLUDE_LIST", RULE_EXCLUDE},
    {"BEGIN_FILE_INCLUDE_LIST", "END_FILE_INCLUDE_LIST", RULE_FILE_INCLUDE},
    {"BEGIN_FILE_EXCLUDE_LIST", "END_FILE_EXCLUDE_LIST", RULE_FILE_EXCLUDE},
    {"BEGIN_INSTRUMENT_SECTION", "END_INSTRUMENT_SECTION", RULE_LOOPS},
};

/* The first words of TAU's commands. Only the first has an effect. */
static const char *const commands[] = {
    "loops",  "abort", "barrier", "decl",   "dynamic", "entry", "exit",   "fence", "file",
    "forall", "init",  "io",      "memory", "notify",  "phase", "static", "timer",
};

static char *skip_blanks(char *text)
{
    return text + strspn(text, BLANKS);
}

static char *trim(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && strchr(BLANKS, text[length - 1]))
        text[--length] = '\0';
    return skip_blanks(text);
}

static bool is_at_end(char *text)
{
    return strchr("#", *skip_blanks(text));
}

/* "#" is a wildcard too, so only one that stands alone before more words starts a comment. */
static void cut_comment(char *line)
{
    bool quoted = false;
    for (char *at = line; *at; at++) {
        quoted ^= *at == '"';
        if (!quoted && at > line && *at == '#' && strchr(BLANKS, at[-1]) &&
            strspn(at + 1, BLANKS) > 0 && *skip_blanks(at + 1) != '(') {
            *at = '\0';
            return;
        }
    }
}

static bool is_keyword(char *line, const char *keyword)
{
    if (strncasecmp(line, "SECTION", strlen("SECTION")) == 0)
        line += strlen("SECTION");
    return strncasecmp(line, keyword, strlen(keyword)) == 0 && is_at_end(line + strlen(keyword));
}

/* The new rule belongs to the selection from here on, however little of it gets filled in. */
static struct rule *add_rule(struct syntax *syntax, enum rule_kind kind, const char *text)
{
    struct selection *selection = syntax->selection;
    if (selection->count == selection->capacity) {
        size_t capacity = MAX(16, 2 * selection->capacity);
        struct rule *rules = reallocarray(selection->rules, capacity, sizeof *rules);
        if (!rules)
            return NULL;
        selection->rules = rules;
        selection->capacity = capacity;
    }
    struct rule *rule = &selection->rules[selection->count++];
    *rule = (struct rule){.kind = kind, .line = syntax->line, .text = strdup(text), .levels = 1};
    selection->count_of[kind]++;
    return rule->text ? rule : NULL;
}

static int set_pattern(struct rule *rule, bool of_file, char *pattern, struct error *error)
{
    const char *what = of_file ? "file" : "routine";
    char **place = of_file ? &rule->file : &rule->routine;
    if (*place)
        return error_set(error, "%s= is given twice", what);
    if (!*(pattern = trim(pattern)))
        return error_set(error, "the %s's name is empty", what);
    if (!(*place = strdup(pattern)) || (!of_file && !signature_parse(&rule->parts, pattern)))
        return error_set(error, "out of memory");
    return 0;
}

/* Ends the word or quoted text at *at, moves past it, and returns it. NULL if a quote is open. */
static char *take_value(char **at, struct error *error)
{
    bool quoted = **at == '"';
    char *value = *at + quoted;
    char *end = value + strcspn(value, quoted ? "\"" : BLANKS);
    if (quoted && !*end) {
        error_set(error, "the closing quote is missing after \"%.60s", value);
        return NULL;
    }
    *at = skip_blanks(end + (*end != '\0'));
    *end = '\0';
    return value;
}

static int take_entry(struct rule *rule, char *line, struct error *error)
{
    char *pattern = line;
    if (*line == '"') {
        if (!(pattern = take_value(&line, error)))
            return -1;
        if (!is_at_end(line))
            return error_set(error, "%.60s follows the closing quote; a line has one name", line);
    }
    bool of_file = rule->kind == RULE_FILE_INCLUDE || rule->kind == RULE_FILE_EXCLUDE;
    return set_pattern(rule, of_file, pattern, error);
}

static int set_property(struct rule *rule, const char *key, char *value, struct error *error)
{
    long levels;
    if (strcasecmp(key, "routine") == 0 || strcasecmp(key, "file") == 0)
        return set_pattern(rule, strcasecmp(key, "file") == 0, value, error);
    if (strcasecmp(key, "level") != 0)
        return error_set(error, "loops takes routine=, file= and level=, but not %.60s=", key);
    if (!text_to_long(value, 1, MOST_LEVELS, &levels))
        return error_set(error, "the level is \"%.60s\"; it takes 1 to %d", value, MOST_LEVELS);
    rule->levels = (int)levels;
    return 0;
}

static int take_loops(struct rule *rule, char *at, struct error *error)
{
    while (!is_at_end(at)) {
        char *key = skip_blanks(at), *key_end = key + strcspn(key, "=" BLANKS);
        if (*(at = skip_blanks(key_end)) != '=')
            return error_set(error, "expected routine=\"NAME\" or file=\"NAME\" at %.60s", key);
        *key_end = '\0';
        at = skip_blanks(at + 1);
        char *value = take_value(&at, error);
        if (!value || set_property(rule, key, value, error) < 0)
            return -1;
    }
    return rule->routine || rule->file ? 0 : error_set(error, "loops needs routine=\"NAME\"");
}

static int classify_command(char *line, enum rule_kind *kind, struct error *error)
{
    size_t length = strcspn(line, "=" BLANKS);
    for (size_t i = 0; i < LENGTH(commands); i++) {
        if (length == strlen(commands[i]) && strncasecmp(line, commands[i], length) == 0) {
            *kind = i == 0 ? RULE_LOOPS : RULE_UNSUPPORTED;
            return 0;
        }
    }
    line[length] = '\0';
    return error_set(error, "%.60s is no command; expected loops routine=\"NAME\" or %s", line,
                     "END_INSTRUMENT_SECTION");
}

static int take_rule(struct syntax *syntax, char *line, struct error *error)
{
    enum rule_kind kind = syntax->section->kind;
    if (syntax->selection->count == MOST_RULES)
        return error_set(error, "there are more than %d rules; let # stand for parts of names",
                         MOST_RULES);
    if (kind == RULE_LOOPS && classify_command(line, &kind, error) < 0)
        return -1;
    struct rule *rule = add_rule(syntax, kind, line);
    if (!rule)
        return error_set(error, "out of memory");
    if (kind == RULE_LOOPS)
        return take_loops(rule, line + strlen(commands[0]), error);
    return kind == RULE_UNSUPPORTED ? 0 : take_entry(rule, line, error);
}

static int refuse_stray(const char *line, struct error *error)
{
    const char *keywords[LENGTH(sections)];
    for (size_t i = 0; i < LENGTH(sections); i++)
        keywords[i] = sections[i].begin;
    const char *nearest = text_nearest(line, keywords, LENGTH(keywords));
    if (nearest)
        return error_set(error, "%.60s is no keyword; did you mean %s?", line, nearest);
    return error_set(error, "\"%.60s\" is outside any section, such as %s ... %s", line,
                     sections[0].begin, sections[0].end);
}

static int begin_section(struct syntax *syntax, const struct section *section, struct error *error)
{
    if (syntax->section)
        return error_set(error, "%s comes before the %s for line %d", section->begin,
                         syntax->section->end, syntax->section_line);
    syntax->section = section;
    syntax->section_line = syntax->line;
    return 0;
}

static int end_section(struct syntax *syntax, const struct section *section, struct error *error)
{
    if (!syntax->section)
        return error_set(error, "%s has no %s before it", section->end, section->begin);
    if (syntax->section != section)
        return error_set(error, "%s does not end the %s of line %d", section->end,
                         syntax->section->begin, syntax->section_line);
    syntax->section = NULL;
    return 0;
}

int syntax_take_line(struct syntax *syntax, char *line, struct error *error)
{
    syntax->line++;
    if (is_at_end(line))
        return 0;
    cut_comment(trim(line));
    line = trim(line);
    for (const struct section *section = sections; section < sections + LENGTH(sections);
         section++) {
        if (is_keyword(line, section->begin))
            return begin_section(syntax, section, error);
        if (is_keyword(line, section->end))
            return end_section(syntax, section, error);
    }
    return syntax->section ? take_rule(syntax, line, error) : refuse_stray(line, error);
}

int syntax_finish(const struct syntax *syntax, struct error *error)
{
    const struct section *open = syntax->section;
    return open ? error_set(error, "%s has no %s after it", open->begin, open->end) : 0;
}
