#include "support/ini_file.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <string.h>

#include "support/cleanup.h"

#define LINE_LIMIT 8192

struct reader {
    FILE *file;
    ini_taker *take;
    void *owner;
    int line, section_line, fault_line;
    struct error fault;
};

static void note_fault(struct reader *reader, int line, const struct error *fault)
{
    if (!reader->fault_line) {
        reader->fault_line = line;
        reader->fault = *fault;
    }
}

/* inih would cut these lines short without a word. */
static int check_line(const char *line, size_t length, bool is_whole, struct error *error)
{
    const char *carriage_return = strchr(line, '\r');
    if (strlen(line) < length)
        return error_set(error, "there is a NUL byte; save the file as UTF-8");
    if (carriage_return && carriage_return[strspn(carriage_return, "\r\n")])
        return error_set(error, "lines end in CR alone; save the file with LF or CRLF");
    return is_whole ? 0 : error_set(error, "the line is longer than %zu bytes", length);
}

/* Drops indentation, which inih would take for the rest of the value above. */
static char *next_line(char *line, int size, void *data)
{
    struct reader *reader = data;
    size_t length = 0;
    int c;
    while ((c = getc(reader->file)) != EOF && c != '\n' && length + 1 < (size_t)size) {
        if (c == 0xa0 && length > 0 && line[length - 1] == '\xc2') {
            length--; /* a no-break space, as pasted from a web page */
            c = ' ';
        }
        if (length > 0 || !isblank(c))
            line[length++] = (char)c;
    }
    line[length] = '\0';
    reader->line++;
    if (line[strspn(line, "\xef\xbb\xbf")] == '[')
        reader->section_line = reader->line;

    struct error fault;
    if (check_line(line, length, c == EOF || c == '\n', &fault) < 0) {
        note_fault(reader, reader->line, &fault);
        return NULL;
    }
    return c == EOF && length == 0 ? NULL : line;
}

/* The end of the quotation that starts at `at`, or NULL if none does. */
static char *closing_quote(char *at)
{
    if (*at != '"' && *at != '\'')
        return NULL;
    for (char *end = at + 1; *end; end += *at == '"' && *end == '\\' && end[1] ? 2 : 1) {
        if (*end == *at)
            return end;
    }
    return NULL;
}

static char *bare_value(char *value)
{
    char *end = value;
    bool is_unclosed = false; /* then all later double quotes are escaped, and have no end either */
    for (char *at = value; *at; at++) {
        if (strchr(";#", *at) && (at == value || isblank((unsigned char)at[-1])))
            break;
        char *closing = *at == '"' && is_unclosed ? NULL : closing_quote(at);
        is_unclosed |= *at == '"' && !closing;
        at = closing ? closing : at;
        end = isblank((unsigned char)*at) ? end : at + 1;
    }
    *end = '\0';
    if (closing_quote(value) != end - 1)
        return value;
    end[-1] = '\0';
    return value + 1;
}

static int on_entry(void *data, const char *section, const char *key, const char *value)
{
    struct reader *reader = data;
    AUTO_FREE char *copy = strdup(value);
    struct ini_entry entry = {section, key, copy ? bare_value(copy) : "", reader->line,
                              reader->section_line};
    struct error fault = {"out of memory"};
    if (!copy || reader->take(reader->owner, &entry, &fault) < 0)
        note_fault(reader, entry.line, &fault);
    return 1;
}

int ini_file_read(const char *path, ini_taker *take, void *owner, struct error *error)
{
#ifdef HAVE_INI_SETTINGS
    ini_max_line = LINE_LIMIT;
    ini_allow_inline_comments = false; /* it would see them inside quotes */
#endif
    struct reader reader = {.file = fopen(path, "re"), .take = take, .owner = owner};
    if (!reader.file)
        return error_errno(error, "cannot read %s", path);
    int line = ini_parse_stream(next_line, &reader, on_entry, &reader);
    int result = ferror(reader.file) ? error_errno(error, "cannot read %s", path) : 0;
    fclose(reader.file);
    errno = 0;

    if (line > 0 && (!reader.fault_line || line <= reader.fault_line))
        return error_set(error, "%s:%d: this is neither [section] nor key = value", path, line);
    if (reader.fault_line)
        return error_set(error, "%s:%d: %s", path, reader.fault_line, reader.fault.text);
    return result;
}
