/* perfd-sieve: see proto/sieve.h. It names functions as the collector does. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "client-lib/spawn.h"
#include "collectd/symbols.h"
#include "proto/sieve.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/demangle.h"
#include "support/say.h"
#include "support/select/match.h"
#include "support/text.h"

#define WHO "perfd-sieve"

typedef ARRAY(uint64_t) address_list;

/* gfortran's symbols are "name_", "__module_MOD_name", and "name.1" for a contained routine. */
static enum routine_language language_of(const char *symbol)
{
    if (text_starts_with(symbol, "_Z"))
        return ROUTINE_CXX;
    const char *end = strchrnul(symbol, '.');
    bool is_contained = *end && end[1] >= '0' && end[1] <= '9';
    bool is_external = end > symbol && end[-1] == '_';
    return is_contained || is_external || strstr(symbol, "_MOD_") ? ROUTINE_FORTRAN : ROUTINE_C;
}

/* The name in the source, for a binary without debug information. NULL if the symbol is that. */
static char *fortran_name(const char *symbol)
{
    int length = (int)strlen(symbol);
    if (strcmp(symbol, "MAIN__") == 0)
        return must_strdup("main");
    return length > 1 && symbol[length - 1] == '_' ? must_format("%.*s", length - 1, symbol) : NULL;
}

static bool is_timed(struct selection *selection, struct place place)
{
    enum routine_language language = language_of(place.symbol);
    AUTO_FREE char *signature = demangle_signature(place.symbol);
    AUTO_FREE char *shown = language == ROUTINE_FORTRAN ? demangle(place.function) : NULL;
    AUTO_FREE char *written = language == ROUTINE_FORTRAN ? fortran_name(signature) : NULL;
    struct routine routine = {language, {signature, shown, written}, place.file};
    return selection_judge(selection, &routine).is_timed;
}

static void find_exceptions(struct selection *selection, struct symbols *symbols,
                            const struct sieve_answer *answer, address_list *exceptions)
{
    for (size_t i = 0; i < symbols_count_functions(symbols); i++) {
        uint64_t start = symbols_function_start(symbols, i);
        if (is_timed(selection, symbols_find_function(symbols, start)) == answer->leaves_out_most)
            *array_push(exceptions) = start;
    }
}

static bool write_answer(struct sieve_answer *answer, const address_list *exceptions,
                         const struct selection *selection)
{
    FILE *to = fdopen(SPAWN_FD, "w");
    if (!to)
        return false;
    answer->rule_count = (uint32_t)selection->count;
    answer->exception_count = (uint32_t)exceptions->count;
    answer->size = sizeof *answer + exceptions->count * sizeof(uint64_t) + selection->count;
    fwrite(answer, sizeof *answer, 1, to);
    for (size_t i = 0; i < exceptions->count; i++)
        fwrite(&exceptions->items[i], sizeof(uint64_t), 1, to);
    for (size_t i = 0; i < selection->count; i++)
        putc(selection->rules[i].matched, to);
    return fclose(to) == 0;
}

int main(int argc, char **argv)
{
    struct error error;
    CLEANUP(selection_clear) struct selection selection = {0};
    if (argc != 3 || selection_read(&selection, SPAWN_FD, "the selection", &error) < 0) {
        say(WHO, "this is a part of perfd-wrap --select, and not to be run by hand");
        return EXIT_FAILURE;
    }
    /* Separate debug files are looked for beside the real file. */
    AUTO_FREE char *real = realpath(argv[1], NULL);
    int fd = open(argv[1], O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct symbols *symbols = fd < 0 ? NULL : symbols_open(real ? real : argv[1], fd, argv[2]);

    struct sieve_answer answer = {.has_symbols = symbols && symbols_count_functions(symbols) > 0};
    answer.leaves_out_most = answer.has_symbols && selection.count_of[RULE_INCLUDE] > 0;
    address_list exceptions = {0};
    if (answer.has_symbols)
        find_exceptions(&selection, symbols, &answer, &exceptions);
    bool written = write_answer(&answer, &exceptions, &selection);
    free(exceptions.items);
    symbols_close(symbols);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
