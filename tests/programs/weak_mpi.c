/* Uses MPI only if the process has one, as some libraries do. */
#include <stdio.h>

int MPI_Initialized(int *flag) __attribute__((weak));

int main(void)
{
    int initialized = 0;
    if (MPI_Initialized) {
        initialized = -1;
        MPI_Initialized(&initialized);
    }
    printf("initialized: %d\n", initialized);
    return 3;
}
