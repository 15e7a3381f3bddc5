/* Puts its own file behind every descriptor, "before" or "after" MPI_Init. In the second case the
 * library loses its descriptors too, so the program keeps to itself and does not finalize. */
#include <fcntl.h>
#include <mpi.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "check.h"

static int last;

static void take_descriptors(int spare)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    last = (int)limit.rlim_cur - 1 - spare;
    closefrom(3);
    CHECK(open("own-file", O_RDWR | O_CREAT | O_APPEND, 0600) == 3);
    for (int fd = 4; fd <= last; fd++)
        CHECK(dup2(3, fd) == fd);
}

static void check_descriptors(void)
{
    struct stat own, found;
    CHECK(stat("own-file", &own) == 0);
    for (int fd = 3; fd <= last; fd++)
        CHECK(fstat(fd, &found) == 0 && found.st_ino == own.st_ino);
}

static void barriers(int count)
{
    while (count--)
        MPI_Barrier(MPI_COMM_SELF);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    int before = strcmp(argv[1], "before") == 0;
    if (before)
        take_descriptors(100);
    MPI_Init(&argc, &argv);
    barriers(10);
    if (!before)
        take_descriptors(100);
    barriers(5);
    pause_at("taken");
    barriers(2);
    check_descriptors();
    return before ? MPI_Finalize() : 0;
}
