/* usage: plugin_host LIBRARY...    Loads, calls and unloads each in turn, all at one address. */
#include <dlfcn.h>
#include <mpi.h>

#include "check.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    void (*first)(void) = NULL;
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        CHECK(library);
        void (*enter)(void) = (void (*)(void))dlsym(library, "enter_plugin");
        first = first ? first : enter;
        CHECK(enter == first);
        for (int call = 0; call < i; call++)
            enter();
        CHECK(dlclose(library) == 0);
    }
    return MPI_Finalize();
}
