#include "support/counters/formula.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

/* Each level of depth holds at most a sum's and a product's left side. */
#define STACK_SIZE (2 * (FORMULA_MOST_DEPTH + 1) + 1)

/* In postfix order. The kinds of the four operators are their characters. */
struct formula_step {
    enum {
        STEP_NUMBER,
        STEP_EVENT,
        STEP_SECONDS,
        STEP_NEGATE
    } kind;
    size_t event;
    double number;
};

struct parser {
    struct formula *formula;
    const char *at;
    struct error *error;
};

static int parse_level(struct parser *parser, const char *operators, int depth);

static char peek(struct parser *parser)
{
    parser->at += strspn(parser->at, " \t");
    return *parser->at;
}

static int emit(struct parser *parser, struct formula_step step)
{
    parser->formula->steps[parser->formula->step_count++] = step;
    return 0;
}

static int expected(struct parser *parser, const char *what)
{
    if (!*parser->at)
        return error_set(parser->error, "expected %s at the end", what);
    bool is_in_name = strchr(":.=", *parser->at);
    return error_set(parser->error, "expected %s at \"%.24s\"%s", what, parser->at,
                     is_in_name ? "; a native event goes in braces, like {perf::PAGE-FAULTS}" : "");
}

/* strtod would follow the locale of the program that we are inside. */
static int parse_number(struct parser *parser)
{
    const char *at = parser->at;
    long double number = 0;
    long exponent = 0;
    for (; *at && strchr(DIGITS, *at); at++)
        number = number * 10 + (*at - '0');
    if (*at == '.') {
        for (at++; *at && strchr(DIGITS, *at); at++, exponent--)
            number = number * 10 + (*at - '0');
    }
    if (*at == 'e' || *at == 'E') {
        const char *digits = at + 1 + (at[1] == '-' || at[1] == '+');
        size_t count = strspn(digits, DIGITS);
        if (count > 0 && count <= 3) {
            exponent += strtol(at + 1, NULL, 10);
            at = digits + count;
        }
    }
    long double scale = 1;
    for (long i = labs(exponent); i > 0; i--)
        scale *= 10;
    double value = (double)(exponent < 0 ? number / scale : number * scale);
    if (!isfinite(value))
        return error_set(parser->error, "the number at \"%.24s\" is too large", parser->at);
    parser->at = at;
    return emit(parser, (struct formula_step){.kind = STEP_NUMBER, .number = value});
}

static int take_event(struct parser *parser, const char *name, size_t length, bool is_braced)
{
    struct formula *formula = parser->formula;
    size_t i = 0;
    while (i < formula->event_count &&
           (strncasecmp(formula->events[i], name, length) != 0 || formula->events[i][length]))
        i++;
    if (i == FORMULA_MOST_EVENTS)
        return error_set(parser->error, "it has more than %d events", FORMULA_MOST_EVENTS);
    if (i == formula->event_count) {
        formula->events[i] = strndup(name, length);
        if (!formula->events[i])
            return error_set(parser->error, "out of memory");
        formula->is_braced[formula->event_count++] = is_braced;
    }
    return emit(parser, (struct formula_step){.kind = STEP_EVENT, .event = i});
}

static int parse_braced(struct parser *parser)
{
    parser->at++;
    peek(parser);
    const char *name = parser->at;
    size_t length = strcspn(name, "{} \t");
    parser->at += length;
    if (length == 0 || peek(parser) != '}')
        return expected(parser, length ? "}" : "an event");
    parser->at++;
    return take_event(parser, name, length, true);
}

static int parse_word(struct parser *parser)
{
    const char *name = parser->at;
    size_t length = strspn(name, WORD);
    if (length == 0)
        return expected(parser, "a number, an event or (");
    parser->at += length;
    if (length != strlen("seconds") || strncasecmp(name, "seconds", length) != 0)
        return take_event(parser, name, length, false);
    parser->formula->uses_seconds = true;
    return emit(parser, (struct formula_step){.kind = STEP_SECONDS});
}

static int parse_operand(struct parser *parser, int depth)
{
    char first = peek(parser);
    if (first == '{')
        return parse_braced(parser);
    if (strspn(parser->at + (first == '.'), DIGITS) > 0)
        return parse_number(parser);
    if (first != '(' && first != '-')
        return parse_word(parser);

    if (depth == FORMULA_MOST_DEPTH)
        return error_set(parser->error, "it is nested more than %d deep", FORMULA_MOST_DEPTH);
    parser->at++;
    if (first == '-')
        return parse_operand(parser, depth + 1) < 0
                   ? -1
                   : emit(parser, (struct formula_step){.kind = STEP_NEGATE});
    if (parse_level(parser, "+-", depth + 1) < 0)
        return -1;
    if (peek(parser) != ')')
        return expected(parser, "an operator or )");
    parser->at++;
    return 0;
}

/* A sum of products, or a product of operands. */
static int parse_level(struct parser *parser, const char *operators, int depth)
{
    for (char pending = 0;; pending = *parser->at++) {
        if ((*operators == '+' ? parse_level(parser, "*/", depth) : parse_operand(parser, depth)) <
            0)
            return -1;
        if (pending)
            emit(parser, (struct formula_step){.kind = pending});
        if (!peek(parser) || !strchr(operators, *parser->at))
            return 0;
    }
}

int formula_parse(struct formula *formula, const char *text, struct error *error)
{
    *formula = (struct formula){0};
    size_t length = strnlen(text, FORMULA_MOST_BYTES + 1);
    if (length > FORMULA_MOST_BYTES)
        return error_set(error, "it is longer than %d bytes", FORMULA_MOST_BYTES);
    formula->text = strdup(text);
    formula->steps = calloc(length + 1, sizeof *formula->steps); /* a step takes a byte or more */
    if (!formula->text || !formula->steps)
        return error_set(error, "out of memory");
    struct parser parser = {formula, text, error};
    if (parse_level(&parser, "+-", 0) < 0)
        return -1;
    return peek(&parser) ? expected(&parser, "an operator") : 0;
}

void formula_clear(struct formula *formula)
{
    for (size_t i = 0; i < formula->event_count; i++)
        free(formula->events[i]);
    free(formula->text);
    free(formula->steps);
    *formula = (struct formula){0};
}

/* Never divides by zero, since the program may have asked for a signal when that happens. */
static double apply(int operator, double left, double right)
{
    switch (operator) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    default:
        return right == 0 ? NAN : left / right;
    }
}

double formula_evaluate(const struct formula *formula, const double *counts, double seconds)
{
    double stack[STACK_SIZE + 1] = {0};
    size_t top = 0;
    for (size_t i = 0; i < formula->step_count; i++) {
        const struct formula_step *step = &formula->steps[i];
        if (step->kind == STEP_NUMBER || step->kind == STEP_SECONDS) {
            stack[++top] = step->kind == STEP_NUMBER ? step->number : seconds;
        } else if (step->kind == STEP_EVENT) {
            stack[++top] = counts[step->event];
        } else if (step->kind == STEP_NEGATE) {
            stack[top] = -stack[top];
        } else if (top >= 2) {
            top--;
            stack[top] = apply((int)step->kind, stack[top], stack[top + 1]);
        }
        if (!isfinite(stack[top]))
            return NAN;
    }
    return top == 1 ? stack[1] + 0.0 : NAN; /* the sum turns -0 into 0 */
}
