#include "collectd/hello.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>

#include "proto/frame.h"

#define KEY_LENGTH 16
#define LAUNCHER_LIMIT 16

static bool is_key(const char *text)
{
    return strlen(text) == KEY_LENGTH && strspn(text, "0123456789abcdef") == KEY_LENGTH;
}

static int check_texts(const Wire__Hello *hello, struct error *error)
{
    const struct {
        const char *name, *text;
        size_t min, max;
    } texts[] = {
        {"store", hello->store, 1, PATH_MAX - 1},
        {"job", hello->job, 1, PROTOCOL_NAME_LIMIT},
        {"node", hello->node, 1, PROTOCOL_NAME_LIMIT},
        {"program", hello->program, 0, NAME_MAX},
        {"command", hello->command, 0, PROTOCOL_COMMAND_LIMIT},
        {"MPI library", hello->mpi_library, 0, NAME_MAX},
    };
    for (size_t i = 0; i < LENGTH(texts); i++) {
        size_t length = strlen(texts[i].text);
        if (length < texts[i].min || length > texts[i].max)
            return error_set(error, "the %s has %zu bytes, not %zu to %zu", texts[i].name, length,
                             texts[i].min, texts[i].max);
    }
    return hello->store[0] == '/' ? 0 : error_set(error, "the store is not an absolute path");
}

int hello_check(const Wire__Hello *hello, struct error *error)
{
    if (check_texts(hello, error) < 0)
        return -1;
    if (!is_key(hello->run_key))
        return error_set(error, "the run's key is not %d hexadecimal digits", KEY_LENGTH);
    for (size_t i = 0; i < hello->n_launcher_keys; i++) {
        if (i == LAUNCHER_LIMIT || !is_key(hello->launcher_keys[i]))
            return error_set(error, "the launchers' keys are malformed or too many");
    }
    if (hello->rank >= hello->world_size)
        return error_set(error, "there is no rank %u among %u", hello->rank, hello->world_size);
    return hello->start ? 0 : error_set(error, "the hello has no start time");
}
