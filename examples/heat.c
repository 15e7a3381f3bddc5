/* Heat spreads down a plate that is cut into strips, one for each rank. The first strip is three
 * times as tall as the others, so the profile has an imbalance to find. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 1024,
    STEPS = 500,
    STEPS_PER_CHECK = 10
};

typedef double row[WIDTH];

/* Rows 0 and height + 1 are copies of the neighbours' edges. */
static void exchange_edges(row *strip, int height, int above, int below)
{
    MPI_Request requests[4];
    MPI_Irecv(strip[0], WIDTH, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(strip[height + 1], WIDTH, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(strip[1], WIDTH, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(strip[height], WIDTH, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, (MPI_Status[4]){0});
}

/* Returns the largest change. */
static double relax(row *next, row *now, int height)
{
    double largest = 0;
    for (int y = 1; y <= height; y++) {
        for (int x = 1; x < WIDTH - 1; x++) {
            next[y][x] = (now[y - 1][x] + now[y + 1][x] + now[y][x - 1] + now[y][x + 1]) / 4;
            double change = fabs(next[y][x] - now[y][x]);
            largest = change > largest ? change : largest;
        }
    }
    return largest;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    int height = rank == 0 ? 768 : 256;

    row *memory = calloc(2 * (size_t)(height + 2), sizeof(row));
    if (!memory)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    row *strips[2] = {memory, memory + height + 2};
    for (int x = 0; rank == 0 && x < WIDTH; x++)
        strips[0][0][x] = strips[1][0][x] = 100;

    double change = 0;
    for (int step = 1; step <= STEPS; step++) {
        exchange_edges(strips[step % 2], height, above, below);
        change = relax(strips[1 - step % 2], strips[step % 2], height);
        if (step % STEPS_PER_CHECK == 0)
            MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("After %d steps no point changes by more than %.4f degrees.\n", STEPS, change);
    free(memory);
    return MPI_Finalize();
}
