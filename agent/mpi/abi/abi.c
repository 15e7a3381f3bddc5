#include "agent/mpi/abi/abi.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "agent/core/quiet.h"
#include "agent/mpi/library.h"
#include "agent/mpi/requests.h"
#include "support/cleanup.h"

struct abi abi;

#if defined(OPEN_MPI)

static bool find_handles(void)
{
    abi.request_done = library_variable("ompi_request_empty");
    return (abi.comm_world = library_variable("ompi_mpi_comm_world")) &&
           (abi.comm_self = library_variable("ompi_mpi_comm_self")) &&
           (abi.comm_null = library_variable("ompi_mpi_comm_null")) &&
           (abi.request_null = library_variable("ompi_request_null")) &&
           (abi.datatype_null = library_variable("ompi_mpi_datatype_null"));
}

/* Releases 3 to 5 share one ABI. */
static bool version_fits(const char *title)
{
    const char *number = strpbrk(title, "0123456789");
    long major = number ? strtol(number, NULL, 10) : 0;
    return major == OMPI_MAJOR_VERSION ||
           (major >= 3 && major <= 5 && OMPI_MAJOR_VERSION >= 3 && OMPI_MAJOR_VERSION <= 5);
}

static int get_status(MPI_Request handle, int *done, MPI_Status *status)
{
    return abi.Request_get_status(handle, done, status);
}

#else

/* MPI_DUP_FN stands for this symbol, so every library with MPICH's ABI has it. */
static bool find_handles(void)
{
    abi.comm_world = MPI_COMM_WORLD;
    abi.comm_self = MPI_COMM_SELF;
    abi.comm_null = MPI_COMM_NULL;
    abi.request_null = MPI_REQUEST_NULL;
    abi.datatype_null = MPI_DATATYPE_NULL;
    return library_next("MPIR_Dup_fn");
}

static bool version_fits(const char *title)
{
    (void)title;
    return true;
}

/* MPICH raises the error of a request that has failed, so the program's handlers stand aside. With
 * threads they cannot, or another thread's error might pass unnoticed. */
static int get_status(MPI_Request handle, int *done, MPI_Status *status)
{
    const MPI_Comm comms[] = {MPI_COMM_WORLD, MPI_COMM_SELF};
    MPI_Errhandler handlers[LENGTH(comms)];
    size_t aside = 0, wanted = load_relaxed(&requests_table.shared) ? 0 : LENGTH(comms);
    while (aside < wanted && abi.Comm_get_errhandler(comms[aside], &handlers[aside]) == MPI_SUCCESS)
        abi.Comm_set_errhandler(comms[aside++], MPI_ERRORS_RETURN);
    int result = abi.Request_get_status(handle, done, status);
    while (aside-- > 0) {
        abi.Comm_set_errhandler(comms[aside], handlers[aside]);
        abi.Errhandler_free(&handlers[aside]);
    }
    return result;
}

#endif

bool request_has_ended(MPI_Request handle, MPI_Status *status)
{
    KEEP_ERRNO;
    OWN_CALLS;
    int done = 0;
    return get_status(handle, &done, status) == MPI_SUCCESS && done;
}

static bool find_queries(void)
{
#define FIND(name) &&(abi.name = (__typeof__(abi.name))library_next("PMPI_" #name))
    return true ABI_QUERIES(FIND);
}

/* The version's first phrase, with its white space evened out. */
static void read_title(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int unused;
    size_t length = 0;
    abi.Get_library_version(version, &unused);
    for (const char *at = version; !strchr(",\n", *at) && length + 1 < sizeof abi.title; at++) {
        if (!isblank((unsigned char)*at))
            abi.title[length++] = *at;
        else if (!isblank((unsigned char)at[1]))
            abi.title[length++] = ' ';
    }
    if (length == 0)
        memcpy(abi.title, ABI, sizeof ABI);
}

bool abi_find(void)
{
    if (!find_handles() || !find_queries())
        return false;
    read_title();
    return version_fits(abi.title);
}
