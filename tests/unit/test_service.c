#include "tests/unit/unit.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>

#include "collectd/service/board.h"
#include "collectd/service/caller.h"
#include "support/cleanup.h"
#include "support/config.h"
#include "support/proc.h"
#include "support/quantity.h"
#include "support/quote.h"
#include "support/words.h"

static const char *job_in(const char *cgroups)
{
    static char job[CALLER_JOB_LIMIT + 1];
    AUTO_FREE char *text = must_strdup(cgroups);
    return caller_job_in_cgroups(text, job) ? job : "none";
}

TEST(job_is_found_in_slurms_cgroups_and_not_in_a_users)
{
    assert_string_equal(job_in("3:cpu:/\n2:freezer:/slurm_n1/uid_7/job_1234/step_0\n"), "1234");
    assert_string_equal(job_in("0::/system.slice/slurmstepd.scope/job_56/step_batch/user\n"), "56");
    assert_string_equal(job_in("0::/user.slice/user@7.service/slurm/job_56\n"), "none");
    assert_string_equal(job_in("0::/system.slice/slurmd.service\n1:cpu:/job_56\n"), "none");
    assert_string_equal(job_in("0::/slurm/job_123456789012345678901\n"), "none");
}

/* Collectors that are on a roster, though no process is behind them. */
struct scene {
    struct roster roster;
    struct member collectors[20];
    size_t count;
    struct board board;
    struct board_view view;
};

static void scene_clear(struct scene *scene)
{
    board_clear(&scene->board);
}

/* From a new collector. */
static int tell(struct scene *scene, uid_t uid, Wire__Headline **runs, size_t count)
{
    if (scene->count == 0)
        TAILQ_INIT(&scene->roster.members);
    struct member *collector = &scene->collectors[scene->count++];
    *collector = (struct member){.role = ROLE_COLLECTOR, .uid = uid, .token = scene->count};
    TAILQ_INSERT_TAIL(&scene->roster.members, collector, link);

    struct error error;
    Wire__Figures figures = WIRE__FIGURES__INIT;
    figures.runs = runs;
    figures.n_runs = count;
    int result = board_take(&scene->board, collector, &figures, &error);
    board_look(&scene->board, &scene->roster, &scene->view);
    return result;
}

static int tell_many(struct scene *scene, uid_t uid, size_t count)
{
    char keys[FIGURES_RUNS + 1][48];
    Wire__Headline runs[FIGURES_RUNS + 1], *each[FIGURES_RUNS + 1];
    for (size_t i = 0; i < count; i++) {
        wire__headline__init(each[i] = &runs[i]);
        snprintf(runs[i].run_key = keys[i], sizeof keys[i], "%zu.%zu", scene->count, i);
    }
    return tell(scene, uid, each, count);
}

TEST(runs_in_the_metrics_are_bounded_for_a_collector_a_user_and_the_node)
{
    CLEANUP(scene_clear) struct scene scene = {0};
    assert_int_equal(tell_many(&scene, 1, 33), -1);
    for (int i = 0; i < 3; i++)
        assert_int_equal(tell_many(&scene, 1, 32), 0);
    assert_int_equal(scene.view.count, 64);
    assert_int_equal(scene.view.left_out, 32);
    for (uid_t uid = 2; uid <= 16; uid++)
        tell_many(&scene, uid, 32);
    assert_int_equal(scene.view.count, 512);
    assert_int_equal(scene.view.left_out, 64);
}

TEST(no_series_comes_twice_and_only_sound_values_are_kept)
{
    CLEANUP(scene_clear) struct scene scene = {0};
    Wire__Headline one = WIRE__HEADLINE__INIT;
    one.program = "a\n";
    one.figure = (Wire__Headline__Figure[]){FIGURE(RANKS), FIGURE(CPU_S), FIGURE(MPI_S), 999};
    one.value = (double[]){4, -1, INFINITY, 7};
    one.n_figure = one.n_value = 4;
    one.event = (char *[]){"e\t", "e?"};
    one.count = (uint64_t[]){5, 6};
    one.estimated = (protobuf_c_boolean[]){true, false};
    one.n_event = one.n_count = one.n_estimated = 2;
    Wire__Headline other = one;
    other.program = "a?";
    assert_int_equal(tell(&scene, 1, (Wire__Headline *[]){&one, &other}, 2), 0);

    assert_int_equal(scene.view.count, 1);
    assert_int_equal(scene.view.left_out, 1);
    const struct shown_run *run = scene.view.runs[0];
    assert_true(run->figures[FIGURE(RANKS)] == 4);
    assert_true(isnan(run->figures[FIGURE(CPU_S)]) && isnan(run->figures[FIGURE(MPI_S)]));
    assert_int_equal(run->counts.count, 1);
    assert_int_equal(run->counts.items[0].value, 5);
}

TEST(malformed_figures_are_refused)
{
    CLEANUP(scene_clear) struct scene scene = {0};
    char name[FIGURES_TEXT_LIMIT + 2] = "";
    Wire__Headline runs[4];
    for (size_t i = 0; i < LENGTH(runs); i++)
        wire__headline__init(&runs[i]);
    runs[0].n_figure = 1;
    runs[1].n_event = runs[1].n_count = 1;
    runs[2].n_event = runs[2].n_count = runs[2].n_estimated = FIGURES_EVENTS + 1;
    runs[3].job = memset(name, 'x', sizeof name - 1);
    for (size_t i = 0; i < LENGTH(runs); i++)
        assert_int_equal(tell(&scene, 1, (Wire__Headline *[]){&runs[i]}, 1), -1);
    assert_int_equal(scene.view.count, 0);
}

TEST(words_come_back_from_their_quoting)
{
    static const char letters[] = "ab \t\"'\\$;#";
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        char first[8] = "", second[8] = "";
        for (size_t i = 0; i < next_random(&seed) % sizeof first; i++) {
            first[i] = letters[next_random(&seed) % strlen(letters)];
            second[i] = letters[next_random(&seed) % strlen(letters)];
        }
        struct error error;
        AUTO_FREE char *one = quote_for_shell(first), *two = quote_for_shell(second);
        AUTO_FREE char *line = must_format(" %s\t%s", one, two);
        AUTO_WORDS char **words = words_split(line, &error);
        assert_int_equal(words_count(words), 2);
        assert_string_equal(words[0], first);
        assert_string_equal(words[1], second);
    }
}

static double seconds_in(const char *text, double bare_s)
{
    double seconds;
    return quantity_seconds(text, bare_s, &seconds) ? seconds : -1;
}

static double bytes_in(const char *text)
{
    double bytes;
    return quantity_bytes(text, &bytes) ? bytes : -1;
}

TEST(quantities_take_their_units)
{
    assert_close(seconds_in("90d", 0), 7776000);
    assert_close(seconds_in("1.5 Hours", 0), 5400);
    assert_close(seconds_in("30", 1), 30);
    assert_close(seconds_in("30", 0), -1);
    assert_close(seconds_in("30ms", 1), -1);
    assert_close(bytes_in("2G"), 2147483648);
    assert_close(bytes_in("512 MiB"), 536870912);
    assert_close(bytes_in("2Gx"), -1);
}

TEST(paths_expand_their_codes)
{
    AUTO_FREE char *path = config_expand("/s/%n/%%u/%u-%U", 0, "n1");
    assert_string_equal(path, "/s/n1/%u/root-0");
    assert_string_equal(config_user_code("/s/%n/%%u/%u-%U"), "%u-%U");
    assert_null(config_user_code("/s/%n/%%u"));
}

TEST(variable_is_found_wherever_it_lies_in_an_environment)
{
    for (int padding = 4070; padding < 4110; padding++) {
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        AUTO_FREE char *first = must_format("FIRST=%0*d", padding, 1);
        pid_t child = fork();
        if (child == 0) {
            dup2(ends[1], STDOUT_FILENO);
            execle("/bin/sh", "sh", "-c", "echo; while :; do :; done", NULL,
                   (char *[]){first, "XNODE=no", "NODE=n2", NULL});
            _exit(1);
        }
        char value[8], head[4];
        assert_int_equal(read(ends[0], value, 1), 1);
        bool found = proc_variable(child, "NODE", value, sizeof value) &&
                     proc_variable(child, "FIRST", head, sizeof head) &&
                     !proc_variable(child, "ODE", (char[8]){0}, 8);
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
        close(ends[0]);
        close(ends[1]);
        assert_true(found);
        assert_string_equal(value, "n2");
        assert_string_equal(head, "000");
    }
}

RUN_TESTS(CASE(job_is_found_in_slurms_cgroups_and_not_in_a_users),
          CASE(runs_in_the_metrics_are_bounded_for_a_collector_a_user_and_the_node),
          CASE(no_series_comes_twice_and_only_sound_values_are_kept),
          CASE(malformed_figures_are_refused), CASE(words_come_back_from_their_quoting),
          CASE(quantities_take_their_units), CASE(paths_expand_their_codes),
          CASE(variable_is_found_wherever_it_lies_in_an_environment))
