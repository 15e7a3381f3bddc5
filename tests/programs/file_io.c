/* Each rank writes its part of one file, and reads it back. */
#include "scenario.h"

static void write_and_read(void)
{
    int out[100] = {rank + 1}, in[100];
    MPI_Offset part = rank * 4096;
    MPI_File file;
    MPI_Request request;
    CHECK(MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
                        &file) == MPI_SUCCESS);
    MPI_File_set_view(file, part, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_write(file, out, 10, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_all(file, out, 20, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_at_all(file, 30, out, 30, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, 60, out, 40, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_File_read_at(file, 0, in, 5, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iread_at(file, 0, in, 6, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_read_at_all(file, 0, in, 100, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(in[0] == rank + 1 && in[10] == rank + 1 && in[30] == rank + 1 && in[60] == rank + 1);
    MPI_File_close(&file);
}

/* The test makes a file of 28 bytes. */
static void read_past_the_end(void)
{
    char in[100];
    MPI_File file;
    CHECK(MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_RDONLY, MPI_INFO_NULL, &file) ==
          MPI_SUCCESS);
    MPI_File_read(file, in, 100, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

SCENARIOS(SCENARIO(write_and_read), SCENARIO(read_past_the_end))
