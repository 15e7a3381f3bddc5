#include "support/select/select.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "support/cleanup.h"
#include "support/hash.h"
#include "support/select/syntax.h"
#include "support/text.h"

#define CHUNK_SIZE 16384
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* On failure too, the caller frees the text. */
static int read_text(char **text, int fd, const char *name, struct error *error)
{
    size_t size = 0;
    for (ssize_t length = 1; length > 0; size += (size_t)length) {
        if (size > SELECT_SIZE_LIMIT)
            return error_set(error, "%s is larger than %zu MiB, the limit for a selection file",
                             name, SELECT_SIZE_LIMIT >> 20);
        char *grown = realloc(*text, size + CHUNK_SIZE);
        if (!grown ||
            (length = TEMP_FAILURE_RETRY(read(fd, (*text = grown) + size, CHUNK_SIZE))) < 0)
            return error_errno(error, "cannot read %s", name);
    }
    (*text)[size] = '\0';
    if (strlen(*text) < size)
        return error_set(error, "%s holds NUL bytes; save it as plain text, in UTF-8", name);
    return 0;
}

static int parse(struct selection *selection, const char *name, struct error *error)
{
    struct syntax syntax = {.selection = selection};
    const char *at = selection->source;
    if (text_starts_with(at, BYTE_ORDER_MARK))
        at += strlen(BYTE_ORDER_MARK);
    while (*at) {
        size_t length = strcspn(at, "\r\n");
        AUTO_FREE char *line = strndup(at, length);
        if (!line)
            return error_errno(error, "cannot read %s", name);
        if (syntax_take_line(&syntax, line, error) < 0)
            return error_set(error, "%s:%d: %s", name, syntax.line, error->text);
        at += length;
        at += at[0] == '\r';
        at += at[0] == '\n';
    }
    if (syntax_finish(&syntax, error) < 0)
        return error_set(error, "%s:%d: %s", name, syntax.section_line, error->text);
    return 0;
}

int selection_read(struct selection *selection, int fd, const char *name, struct error *error)
{
    *selection = (struct selection){0};
    if (read_text(&selection->source, fd, name, error) == 0 && parse(selection, name, error) == 0)
        return 0;
    selection_clear(selection);
    return -1;
}

int selection_load(struct selection *selection, const char *path, struct error *error)
{
    *selection = (struct selection){0};
    struct stat status;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) < 0)
        return error_errno(error, "cannot read the selection file %s", path);
    if (!S_ISREG(status.st_mode))
        return error_set(error, "the selection file %s is not a regular file", path);
    return selection_read(selection, fd, path, error);
}

void selection_clear(struct selection *selection)
{
    for (size_t i = 0; i < selection->count; i++) {
        struct rule *rule = &selection->rules[i];
        free(rule->text);
        free(rule->routine);
        free(rule->file);
        signature_clear(&rule->parts);
    }
    free(selection->rules);
    free(selection->source);
    *selection = (struct selection){0};
}

bool selection_has_lists(const struct selection *selection)
{
    const size_t *count_of = selection->count_of;
    return selection->count > count_of[RULE_LOOPS] + count_of[RULE_UNSUPPORTED];
}

bool rule_is_of_list(const struct rule *rule)
{
    return rule->kind != RULE_LOOPS && rule->kind != RULE_UNSUPPORTED;
}

uint64_t rule_identity(const struct rule *rule)
{
    return hash_text(hash_text(hash_number(HASH_START, rule->kind), rule->routine), rule->file);
}
