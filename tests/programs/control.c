/* MPI_Pcontrol, errors and callbacks, on one rank. */
#include <errno.h>

#include "scenario.h"

static void message_to_self(int bytes)
{
    static char out[100], in[100];
    MPI_Sendrecv(out, bytes, MPI_CHAR, 0, 0, in, 100, MPI_CHAR, 0, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void switched_off(void)
{
    barriers(3);
    MPI_Pcontrol(0);
    barriers(100);
    message_to_self(50);
    MPI_Pcontrol(1);
    barriers(4);
    message_to_self(10);
}

static void failing_calls(void)
{
    int value = 0;
    MPI_Request request;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK(MPI_Send(&value, 1, MPI_INT, 99, 0, MPI_COMM_WORLD) != MPI_SUCCESS);
    CHECK(MPI_Send(&value, 1, MPI_INT, 0, -5, MPI_COMM_WORLD) != MPI_SUCCESS);
    CHECK(MPI_Send(&value, 1, MPI_DATATYPE_NULL, 0, 0, MPI_COMM_WORLD) != MPI_SUCCESS);
    CHECK(MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_NULL) != MPI_SUCCESS);
    CHECK(MPI_Recv(&value, 1, MPI_INT, 99, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    CHECK(MPI_Irecv(&value, -1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request) != MPI_SUCCESS);
    CHECK(MPI_Bcast(&value, 1, MPI_INT, 99, MPI_COMM_WORLD) != MPI_SUCCESS);
    message_to_self(10);
}

static int errors_handled;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    (void)code;
    errors_handled++;
}

/* A profiler that asks MPI about a bad argument sets off the handler a second time. */
static void error_handler(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Send(&handler, 1, MPI_DATATYPE_NULL, 0, 0, MPI_COMM_WORLD);
    MPI_Send(&handler, 1, MPI_CHAR, 0, 0, MPI_COMM_NULL);
    CHECK(errors_handled == 2);
    MPI_Errhandler_free(&handler);
}

static void add(void *in, void *inout, int *count, MPI_Datatype *type)
{
    int size;
    (void)type;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < *count; i++)
        ((int *)inout)[i] += ((int *)in)[i];
    announce("added");
}

/* For two ranks. */
static void from_an_operation(void)
{
    MPI_Op op;
    int sum = 1;
    MPI_Op_create(add, 1, &op);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, op, MPI_COMM_WORLD);
    CHECK(sum == 2);
    MPI_Op_free(&op);
}

static int on_delete(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm;
    (void)key;
    (void)value;
    (void)state;
    message_to_self(10);
    return MPI_SUCCESS;
}

/* One attribute goes with its communicator, and the other in MPI_Finalize. */
static void from_attributes(void)
{
    MPI_Comm copy;
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_set_attr(copy, key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free(&copy);
}

/* The first call from a site is the one that takes the agent's slow path. */
static void errno_is_kept(void)
{
    errno = EDOM;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    barriers(1);
    CHECK(errno == EDOM);
}

/* The agent remembers a call site, which here makes two calls in turn, and is paused for a while.
 */
static void one_site(void)
{
    int (*const asks[])(MPI_Comm, int *) = {MPI_Comm_rank, MPI_Comm_size};
    for (int i = 0, answer; i < 100; i++) {
        if (i == 30 || i == 70)
            MPI_Pcontrol(i == 70);
        asks[i % 3 == 0](MPI_COMM_WORLD, &answer);
    }
}

SCENARIOS(SCENARIO(one_site), SCENARIO(switched_off), SCENARIO(failing_calls),
          SCENARIO(error_handler), SCENARIO(from_an_operation), SCENARIO(from_attributes),
          SCENARIO(errno_is_kept))
