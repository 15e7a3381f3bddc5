#include "tests/unit/unit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client-lib/client.h"
#include "client-lib/launch.h"
#include "client-lib/spawn.h"
#include "client-lib/wrapped.h"

CLIENT(client, FRAME_LIMIT, CLIENT_SMALL);

/* Returns the collector's end. */
static int connect_pair(void)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    client_attach(&client, ends[0]);
    return ends[1];
}

static void reply(int socket, Wire__Reply__Kind kind, const char *problem)
{
    uint8_t frame[128];
    Wire__Reply message = WIRE__REPLY__INIT;
    message.kind = kind;
    message.problem = (char *)problem;
    assert_true(frame_send(socket, frame, frame_pack(&message.base, frame, sizeof frame), NULL, 0) >
                0);
}

static enum client_result request(struct error *error)
{
    Wire__Request message = WIRE__REQUEST__INIT;
    return client_request(&client, &message, clock_ms() + 20, clock_ms() + 40, error);
}

TEST(a_request_ends_with_the_collectors_problem)
{
    struct error error;
    int collector = connect_pair();
    reply(collector, WIRE__REPLY__KIND__WORKING, "");
    reply(collector, WIRE__REPLY__KIND__DONE, "the store is full");
    assert_int_equal(request(&error), CLIENT_DONE);
    assert_string_equal(error.text, "the store is full");
    assert_int_equal(request(&error), CLIENT_LATE);
    close(collector);
}

TEST(a_refusal_is_heard_after_the_hang_up)
{
    struct error error;
    int collector = connect_pair();
    reply(collector, WIRE__REPLY__KIND__REFUSED, "too old");
    close(collector);
    assert_int_equal(request(&error), CLIENT_BROKEN);
    assert_string_equal(error.text, "too old");
}

TEST(a_descriptor_that_the_program_reused_is_left_alone)
{
    struct error error;
    int collector = connect_pair(), number = client.socket.fd, theirs[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, theirs), 0);
    dup2(theirs[0], number);
    assert_int_equal(request(&error), CLIENT_BROKEN);
    char byte;
    assert_int_equal(recv(theirs[1], &byte, 1, MSG_DONTWAIT), -1);
    assert_int_equal(close(number), 0);
    close(collector);
}

TEST(frames_have_a_limit)
{
    assert_int_equal(frame_length((const uint8_t[]){0, 0, 16}, 3), 0);
    assert_int_equal(frame_length((const uint8_t[]){0, 0, 16, 0}, 4), (1 << 20) + 4);
    assert_int_equal(frame_length((const uint8_t[]){1, 0, 16, 0}, 4), -1);
}

TEST(a_spawned_daemon_gets_its_descriptor_and_is_no_child)
{
    struct error error;
    int ends[2];
    char said[8] = "";
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    char *const argv[] = {"/bin/sh", "-c", "printf up >&3", NULL};
    assert_int_equal(spawn_daemon(argv, (char *[]){NULL}, ends[1], &error), 0);
    assert_int_equal(read(ends[0], said, sizeof said - 1), 2);
    assert_int_equal(waitpid(-1, NULL, WNOHANG | __WALL), -1);

    assert_int_equal(spawn_daemon((char *[]){"/nonexistent", NULL}, argv + 3, ends[1], &error), -1);
    assert_string_equal(error.text, "cannot start /nonexistent: No such file or directory");
}

static struct launch launch_with(char **variables)
{
    char **before = environ;
    environ = variables;
    struct launch launch = launch_read();
    environ = before;
    return launch;
}

#define LAUNCH(...) launch_with((char *[]){__VA_ARGS__, NULL})
#define STEP "SLURM_JOB_ID=7", "SLURM_STEP_ID=0", "SLURM_STEP_NUM_TASKS=4"

TEST(ranks_of_one_launch_share_a_key_that_a_requeue_changes)
{
    struct launch first = LAUNCH(STEP, "SLURM_PROCID=0", "SLURM_LOCALID=0");
    struct launch last = LAUNCH(STEP, "SLURM_PROCID=3", "SLURM_LOCALID=1");
    assert_true(first.key == last.key && first.first_on_node && !last.first_on_node);
    assert_int_equal(last.rank, 3);
    assert_int_equal(last.size, 4);
    assert_int_not_equal(LAUNCH(STEP, "SLURM_PROCID=0", "SLURM_RESTART_COUNT=1").key, first.key);
}

TEST(open_mpi_outranks_the_step_that_started_its_helpers)
{
    struct launch local = LAUNCH("PMIX_NAMESPACE=9", "OMPI_COMM_WORLD_RANK=0", "SLURM_JOB_ID=7");
    struct launch remote =
        LAUNCH("PMIX_NAMESPACE=9", "OMPI_COMM_WORLD_RANK=5", STEP, "SLURM_PROCID=0");
    assert_int_equal(local.key, remote.key);
    assert_int_equal(remote.rank, 5);
}

TEST(what_the_wrapper_exports_comes_back)
{
    struct wrapped in = {.pid = 5, .token = UINT64_MAX, .start = {1, 2, 3}, .keys = {8, 9}}, out;
    wrapped_export(&in);
    assert_true(wrapped_import(&out));
    assert_true(out.pid == 5 && out.token == UINT64_MAX && out.start.wall_ns == 3);
    assert_memory_equal(out.keys, in.keys, sizeof in.keys);
    setenv("PERFD_WRAPPED", "5.junk", 1);
    assert_false(wrapped_import(&out));
}

RUN_TESTS(CASE(a_request_ends_with_the_collectors_problem),
          CASE(a_refusal_is_heard_after_the_hang_up),
          CASE(a_descriptor_that_the_program_reused_is_left_alone), CASE(frames_have_a_limit),
          CASE(a_spawned_daemon_gets_its_descriptor_and_is_no_child),
          CASE(ranks_of_one_launch_share_a_key_that_a_requeue_changes),
          CASE(open_mpi_outranks_the_step_that_started_its_helpers),
          CASE(what_the_wrapper_exports_comes_back))
