#include "cli/perfq/findings/command.h"

#include <string.h>
#include <sys/param.h>

#include "cli/perfq/render/output.h"
#include "cli/perfq/render/width.h"
#include "support/quote.h"
#include "support/text.h"

#define BREAK_WIDTH 2 /* of what ends a line that goes on */

/* It names the job always, since another may be the latest by the time that it is run. */
char *command_for_run(const struct request *request, const char *arguments)
{
    const struct run *run = request->run;
    AUTO_FREE char *name = request->job.runs.count > 1 ? must_format("%s.%d", run->job, run->number)
                                                       : must_strdup(run->job);
    AUTO_FREE char *job = quote_for_shell(name), *store = quote_for_shell(request->store);
    bool needs_store = request->options.store || text_from_environment("PERFD_STORE");
    return must_format("perfq %s --job %s%s%s", arguments, job, needs_store ? " --store " : "",
                       needs_store ? store : "");
}

/* The length of a word as quote_for_shell writes it, and whether `most` bytes end inside quotes. */
static size_t scan_word(const char *word, size_t most, bool *is_quoted)
{
    size_t length = 0;
    for (; length < most && word[length] && (*is_quoted || word[length] != ' '); length++) {
        if (word[length] == '\'')
            *is_quoted = !*is_quoted;
        else if (word[length] == '\\' && !*is_quoted && word[length + 1])
            length++;
    }
    return length;
}

/* Returns the column that it ends in. A word that is cut goes on in the first. */
static size_t print_word(const char *word, size_t column, size_t width)
{
    for (bool is_quoted = false;; column = is_quoted) {
        size_t fits = utf8_prefix(word, MAX(width - column, 2) - 1);
        size_t length = scan_word(word, strlen(word) <= fits + 1 ? SIZE_MAX : fits, &is_quoted);
        printf("%.*s", (int)length, word);
        if (!word[length])
            return column + utf8_width(word);
        fputs(is_quoted ? "'\\\n'" : "\\\n", stdout);
        word += length;
    }
}

void command_print(const char *label, const char *command)
{
    AUTO_FREE char *text = utf8_printable(command);
    size_t indent = strlen(label), column = indent, width = output_width() - BREAK_WIDTH;
    fputs(label, stdout);
    for (const char *rest = text; *rest; rest += strspn(rest, " ")) {
        size_t length = scan_word(rest, SIZE_MAX, &(bool){false});
        AUTO_FREE char *word = must_format("%.*s", (int)length, rest);
        if (rest > text && column + 1 + utf8_width(word) > width) {
            printf(" \\\n%*s", (int)indent, "");
            column = indent;
        } else if (rest > text) {
            putchar(' ');
            column++;
        }
        column = print_word(word, column, width);
        rest += length;
    }
    putchar('\n');
}
