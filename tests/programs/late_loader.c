/* Has no MPI of its own: loads the library that it is given privately, and runs that one's main. */
#include <dlfcn.h>

#include "check.h"

int main(int argc, char **argv)
{
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    CHECK(library);
    int (*its_main)(int, char **) = (int (*)(int, char **))dlsym(library, "main");
    CHECK(its_main);
    return its_main(argc - 1, argv + 1);
}
