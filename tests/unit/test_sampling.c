#include "tests/unit/unit.h"

#include "collectd/sampling/stacks.h"
#include "support/cleanup.h"
#include "support/sampling.h"

static const struct function functions[50];

/* The number's digits in base 50 are the stack. */
static void add_stack(struct stacks *stacks, unsigned number, uint64_t weight)
{
    struct stack_step steps[4];
    for (size_t i = 0; i < LENGTH(steps); i++, number /= LENGTH(functions))
        steps[i] = (struct stack_step){&functions[number % LENGTH(functions)], false};
    stacks_add(stacks, steps, LENGTH(steps), (struct amount){1, weight});
}

TEST(endless_stacks_stay_bounded_and_keep_their_sum_and_a_late_heavy_one)
{
    const unsigned count = 200000;
    CLEANUP(stacks_clear) struct stacks stacks = {0};
    for (unsigned i = 0; i < count; i++) {
        add_stack(&stacks, i * 31, 1);
        if (i >= count - 1000)
            add_stack(&stacks, 6249999, 7);
    }
    assert_true(stacks.all.count < 17000);

    CLEANUP(stacks_clear) struct stacks pruned = stacks_pruned(&stacks, 256);
    assert_in_range(pruned.all.count, 128, 256);
    struct amount sum = {0}, heavy = {0};
    for (size_t i = 0; i < pruned.all.count; i++) {
        const struct stack *stack = &pruned.all.items[i];
        assert_true(!stack->parent || pruned.all.items[stack->parent - 1].id < stack->id);
        amount_add(&sum, stack->own);
        if (stack->function == &functions[49])
            amount_add(&heavy, stack->own);
    }
    assert_int_equal(sum.samples, count + 1000);
    assert_int_equal(sum.weight, count + 7000);
    assert_int_equal(heavy.weight, 7000);
}

TEST(an_address_is_that_of_what_was_mapped_at_the_time)
{
    CLEANUP(space_clear) struct space space = {0};
    /* The later one is heard of first, as when another thread mapped it. */
    space_add(&space, &(struct mapped){0x1000, 0x3000, 0x5000, 0, ""}, 200);
    space_add(&space, &(struct mapped){0x2000, 0x4000, 0x9000, 0, ""}, 100);
    assert_null(space_find(&space, 0x2800, 50));
    assert_int_equal(space_find(&space, 0x2800, 150)->offset, 0x9000);
    assert_int_equal(space_find(&space, 0x2800, 250)->offset, 0x5000);
    assert_null(space_find(&space, 0x3800, 250));
    space_tidy(&space, 300);
    assert_int_equal(space.mappings.count, 1);
}

TEST(an_event_has_a_period_that_suits_it)
{
    struct sample_event event;
    struct error error;
    assert_int_equal(sample_read_event("perf::PAGE-FAULTS", &event, &error), 0);
    assert_int_equal(event.period, 101);
    assert_int_equal(sample_read_event("cs", &event, &error), 0);
    assert_int_equal(event.period, 11);
    assert_int_equal(sample_read_event("PAPI_L2_DCM@5000", &event, &error), 0);
    assert_string_equal(event.name, "PAPI_L2_DCM");
    assert_int_equal(event.period, 5000);
    assert_int_equal(sample_read_event("@5000", &event, &error), -1);
    assert_int_equal(sample_read_event("PAPI_L2_DCM@", &event, &error), -1);
}

RUN_TESTS(CASE(endless_stacks_stay_bounded_and_keep_their_sum_and_a_late_heavy_one),
          CASE(an_address_is_that_of_what_was_mapped_at_the_time),
          CASE(an_event_has_a_period_that_suits_it))
