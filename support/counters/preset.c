#include "support/counters/preset.h"

#include <stdlib.h>
#include <string.h>

#define MOST_DEPTH 16
#define CONSTANT PAPI_MOST_TERMS

/* A weight for each term, and a constant. */
struct sum {
    double parts[PAPI_MOST_TERMS + 1];
};

static bool is_constant(const struct sum *sum)
{
    for (size_t i = 0; i < CONSTANT; i++) {
        if (sum->parts[i] != 0)
            return false;
    }
    return true;
}

static bool apply(char sign, struct sum *left, struct sum right)
{
    if (sign == '*' && is_constant(left)) {
        struct sum factor = *left;
        *left = right;
        right = factor;
    }
    double factor = right.parts[CONSTANT];
    if (((sign == '*' || sign == '/') && !is_constant(&right)) || (sign == '/' && factor == 0))
        return false;
    for (size_t i = 0; i <= CONSTANT; i++) {
        double part = left->parts[i];
        left->parts[i] = sign == '+'   ? part + right.parts[i]
                         : sign == '-' ? part - right.parts[i]
                         : sign == '*' ? part * factor
                                       : part / factor;
    }
    return true;
}

/* Such as "N0|8|*|N1|+|". */
static bool read_postfix(const struct papi_event *preset, double *weights)
{
    struct sum stack[MOST_DEPTH];
    size_t depth = 0;
    for (const char *at = preset->postfix; *(at += strspn(at, "| "));) {
        if (strchr("+-*/", *at)) {
            if (depth < 2 || !apply(*at++, &stack[depth - 2], stack[depth - 1]))
                return false;
            depth--;
            continue;
        }
        bool is_term = *at == 'N';
        char *end;
        unsigned long number = strtoul(at + is_term, &end, 10);
        if (end == at + is_term || depth == MOST_DEPTH || (is_term && number >= preset->term_count))
            return false;
        stack[depth] = (struct sum){0};
        stack[depth++].parts[is_term ? number : CONSTANT] = is_term ? 1 : (double)number;
        at = end;
    }
    if (depth != 1 || stack[0].parts[CONSTANT] != 0)
        return false;
    memcpy(weights, stack[0].parts, PAPI_MOST_TERMS * sizeof *weights);
    return true;
}

bool preset_weights(const struct papi_event *preset, double weights[PAPI_MOST_TERMS])
{
    const char *how = preset->derived;
    if (strcmp(how, "DERIVED_POSTFIX") == 0 || strcmp(how, "DERIVED_INFIX") == 0)
        return read_postfix(preset, weights);
    double later = strcmp(how, "DERIVED_ADD") == 0 ? 1 : strcmp(how, "DERIVED_SUB") == 0 ? -1 : 0;
    for (size_t i = 0; i < PAPI_MOST_TERMS; i++)
        weights[i] = i == 0 ? 1 : later;
    return !strstr(how, "_PS");
}
