/* Part of both groups' libraries: with either, MPI's files are counted too. */
#include "agent/groups/io/files.h"

__attribute__((constructor)) static void want_files(void)
{
    perfd_files_wanted = true;
}
