/* A library whose constructor, which runs before perfd's, asks for the text of a failure. */
#include <dlfcn.h>

#include "check.h"

__attribute__((constructor)) static void look_in_vain(void)
{
    char name[300] = {0}; /* so that the text has to grow */
    void *volatile block = malloc(1);
    free(block); /* which leaves realloc to be looked up */
    memset(name, 'x', sizeof name - 1);
    CHECK(!dlsym(RTLD_DEFAULT, name));
    const char *text = dlerror();
    CHECK(text && strstr(text, name));
}
