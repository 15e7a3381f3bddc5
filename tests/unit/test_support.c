#include "tests/unit/unit.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "support/cleanup.h"
#include "support/files.h"
#include "support/map.h"
#include "support/proc.h"
#include "support/quote.h"
#include "support/text.h"

TEST(map_agrees_with_an_array_under_random_changes)
{
    enum {
        KEYS = 300
    };
    int model[KEYS] = {0};
    struct map map = {0};
    uint64_t seed = 1;
    for (int step = 1; step <= 100000; step++) {
        uint64_t key = next_random(&seed) % KEYS;
        void *expected = model[key] ? map_value_of(model[key]) : NULL;
        assert_ptr_equal(map_get(&map, key << 12), expected);
        if (next_random(&seed) % 2) {
            assert_true(map_put(&map, key << 12, map_value_of(model[key] = step)));
        } else {
            assert_ptr_equal(map_remove(&map, key << 12), expected);
            model[key] = 0;
        }
    }
    uint32_t count = 0;
    for (int key = 0; key < KEYS; key++)
        count += model[key] != 0;
    assert_int_equal(map.count, count);
    map_clear(&map);
}

TEST(map_holds_zero_and_negative_ints)
{
    assert_non_null(map_value_of(0));
    assert_int_equal(map_int_of(map_value_of(0)), 0);
    assert_true(map_int_of(map_value_of(-2)) == -2);
}

TEST(nearest_word_is_found_only_if_close)
{
    const char *const words[] = {"store", "job", "interval"};
    assert_string_equal(text_nearest("stroe", words, 3), "store");
    assert_string_equal(text_nearest("INTERVALL", words, 3), "interval");
    assert_null(text_nearest("frobnicate", words, 3));
}

TEST(numbers_are_read_whole_or_not_at_all)
{
    long integer = 0;
    double decimal = 0;
    assert_true(text_to_long("-12", -20, 20, &integer) && integer == -12);
    assert_true(text_to_decimal("2.5", &decimal) && decimal == 2.5);
    assert_true(text_to_decimal(".25", &decimal) && decimal == 0.25);
    const char *const bad[] = {"", " 1", "1x", "1,5", "nan", ".", "-", NULL};
    for (size_t i = 0; i < LENGTH(bad); i++)
        assert_false(text_to_long(bad[i], 0, 20, &integer) || text_to_decimal(bad[i], &decimal));
    assert_false(text_to_long("21", 0, 20, &integer));
}

TEST(control_characters_are_replaced)
{
    char text[] = "a\033[2J\n\xc2\x9b\xc3\xa9";
    text_make_printable(text);
    assert_string_equal(text, "a?[2J???\xc3\xa9");
}

TEST(shell_words_are_quoted_when_they_need_it)
{
    AUTO_FREE char *plain = quote_for_shell("/a/b-1.2"), *odd = quote_for_shell("it's $x");
    assert_string_equal(plain, "/a/b-1.2");
    assert_string_equal(odd, "'it'\\''s $x'");
}

TEST(an_error_can_wrap_its_own_text)
{
    struct error error;
    errno = ENOENT;
    error_errno(&error, "cannot open %s", "f");
    assert_int_equal(error_set(&error, "no profile: %s", error.text), -1);
    assert_string_equal(error.text, "no profile: cannot open f: No such file or directory");
    assert_int_equal(errno, ENOENT);
}

TEST(a_path_that_is_too_long_is_refused)
{
    struct error error;
    char path[PATH_MAX];
    assert_int_equal(path_format(path, &error, "%*s", PATH_MAX - 1, "x"), 0);
    assert_int_equal(path_format(path, &error, "%*s", PATH_MAX, "x"), -1);
    assert_contains(error.text, "longer than 4095 bytes");
}

TEST(a_zombie_is_not_alive)
{
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    siginfo_t info;
    assert_int_equal(waitid(P_PID, (id_t)child, &info, WEXITED | WNOWAIT), 0);
    assert_int_equal(proc_parent(child), getpid());
    assert_false(proc_alive(child));
    assert_true(proc_alive(getpid()));
    assert_int_not_equal(proc_token(child), proc_token(getpid()));
    waitpid(child, NULL, 0);
}

TEST(without_descriptors_nothing_gets_another_name)
{
    struct rlimit limit;
    uint64_t token = proc_token(getpid());
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max}), 0);
    uint64_t host_meanwhile = proc_host_id(), token_meanwhile = proc_token(getpid());
    bool was_itself = proc_is(getpid(), token);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);

    assert_int_equal(host_meanwhile, 0);
    assert_true(was_itself);
    assert_true(proc_is(getpid(), token_meanwhile));
    assert_false(proc_is(getpid(), token + 1));
}

RUN_TESTS(CASE(map_agrees_with_an_array_under_random_changes),
          CASE(map_holds_zero_and_negative_ints), CASE(nearest_word_is_found_only_if_close),
          CASE(numbers_are_read_whole_or_not_at_all), CASE(control_characters_are_replaced),
          CASE(shell_words_are_quoted_when_they_need_it), CASE(an_error_can_wrap_its_own_text),
          CASE(a_path_that_is_too_long_is_refused), CASE(a_zombie_is_not_alive),
          CASE(without_descriptors_nothing_gets_another_name))
