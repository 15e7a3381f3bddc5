/* usage: probes PROBE floor|many|threads ROUNDS
 *
 * Prints a line for each round with the nanoseconds of a step: bare, then as the yardstick, then as
 * what is measured. These two are the floor and the probe; or the probe with one region and with
 * 10,000; or the probe alone and beside a second thread that does the same. */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/gptl/gptl.h"
#include "proto/clock.h"
#include "steps.h"

#define REGIONS 10000
#define STEPS (2 * REGIONS)
#define WARMING_ROUNDS 5

struct variant {
    step *step;
    const struct label *labels;
    bool has_company;
};

static struct label one[REGIONS], many[REGIONS];

static void step_bare(const struct label *label)
{
    (void)label;
    work();
}

static volatile uint64_t floor_calls, floor_ticks;

static void step_floor(const struct label *label)
{
    (void)label;
    uint64_t start = clock_counter();
    work();
    floor_ticks += clock_counter() - start;
    floor_calls++;
}

static void step_by_literal(const struct label *label)
{
    (void)label;
    perfd_begin("literal");
    work();
    perfd_end("literal");
}

static void step_by_name(const struct label *label)
{
    perfd_begin(label->name);
    work();
    perfd_end(label->name);
}

static void step_by_handle(const struct label *label)
{
    perfd_begin_handle(label->handle);
    work();
    perfd_end_handle(label->handle);
}

static void step_gptl_literal(const struct label *label)
{
    (void)label;
    GPTLstart("literal");
    work();
    GPTLstop("literal");
}

static void step_gptl_name(const struct label *label)
{
    GPTLstart(label->name);
    work();
    GPTLstop(label->name);
}

static const struct {
    const char *name;
    step *step;
} probes[] = {
    {"literal", step_by_literal},  {"name", step_by_name}, {"handle", step_by_handle},
    {"function", step_direct},     {"plain", step_plain},  {"gptl-literal", step_gptl_literal},
    {"gptl-name", step_gptl_name},
};

static step *find_probe(const char *name)
{
    for (size_t i = 0; i < LENGTH(probes); i++) {
        if (strcmp(probes[i].name, name) == 0)
            return probes[i].step;
    }
    errx(2, "no probe %s", name);
}

static __attribute__((noinline)) double time_steps(const struct variant *variant)
{
    step *volatile opaque = variant->step, *take = opaque;
    uint64_t start = clock_ns(CLOCK_MONOTONIC);
    for (int pass = 0; pass < STEPS / REGIONS; pass++) {
        for (int i = 0; i < REGIONS; i++)
            take(&variant->labels[i]);
    }
    return (double)(clock_ns(CLOCK_MONOTONIC) - start) / STEPS;
}

/* The second thread spins between its turns, so that its core is awake for the next. */
static const struct variant *company;
static bool company_works;

static void *keep_company(void *unused)
{
    for (;;) {
        const struct variant *variant = load_acquire(&company);
        store_release(&company_works, variant != NULL);
        if (variant)
            time_steps(variant);
    }
    return unused;
}

static double time_variant(const struct variant *variant)
{
    store_release(&company, variant->has_company ? variant : NULL);
    while (load_acquire(&company_works) != variant->has_company)
        continue;
    return time_steps(variant);
}

static void make_labels(void)
{
    for (int i = 0; i < REGIONS; i++) {
        char *name;
        if (asprintf(&name, "region %05d", i) < 0)
            err(1, "asprintf");
        many[i] = (struct label){name, perfd_handle_of(name)};
        one[i] = many[0];
    }
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(2, "usage: probes PROBE floor|many|threads ROUNDS");
    step *probe = find_probe(argv[1]);
    bool threads = strcmp(argv[2], "threads") == 0;
    const struct variant variants[] = {
        {step_bare, one, false},
        {strcmp(argv[2], "floor") == 0 ? step_floor : probe, one, false},
        {probe, strcmp(argv[2], "many") == 0 ? many : one, threads},
    };
    make_labels();
    GPTLinitialize();
    pthread_t second;
    if (threads && pthread_create(&second, NULL, keep_company, NULL) != 0)
        errx(1, "cannot start a thread");

    for (int round = -WARMING_ROUNDS; round < atoi(argv[3]); round++) {
        double ns[LENGTH(variants)];
        for (size_t turn = 0; turn < LENGTH(variants); turn++) {
            size_t variant = ((size_t)(round + WARMING_ROUNDS) + turn) % LENGTH(variants);
            ns[variant] = time_variant(&variants[variant]);
        }
        if (round >= 0)
            printf("round %.3f %.3f %.3f\n", ns[0], ns[1], ns[2]);
    }
    printf("steps %d\n", (WARMING_ROUNDS + atoi(argv[3])) * STEPS);
    return 0;
}
