#include "support/demangle.h"

#include <string.h>

#include "support/alloc.h"
#include "support/cleanup.h"

/* The C++ run-time library's; its header is not for C. */
char *cxa_demangle(const char *name, char *buffer, size_t *size,
                   int *status) __asm__("__cxa_demangle");

/* Cuts "f(int) const" to "f". The list is the last bracket, as a name can hold others. */
static void drop_parameters(char *name)
{
    int depth = 0;
    for (char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = '\0';
            return;
        }
    }
}

/* A template's name comes with its result: cuts "void f<int>" to "f<int>". */
static const char *without_result(const char *name)
{
    const char *start = name, *operator= strstr(name, "operator");
    int depth = 0;
    for (const char *at = name; *at && at != operator; at++) {
        depth += !!strchr("<({", *at) - !!strchr(">)}", *at);
        if (depth == 0 && *at == ' ')
            start = at + 1;
    }
    return name[0] && name[strlen(name) - 1] == '>' ? start : name;
}

/* Whatever returns a std::string has "[abi:cxx11]" in its name, which nobody wrote. */
static void drop_abi_tags(char *name)
{
    for (char *tag; (tag = strstr(name, "[abi:")) && strchr(tag, ']');) {
        const char *rest = strchr(tag, ']') + 1;
        memmove(tag, rest, strlen(rest) + 1);
    }
}

char *demangle_signature(const char *symbol)
{
    AUTO_FREE char *plain = must_strdup(symbol);
    if (plain[0])
        plain[1 + strcspn(plain + 1, ".@")] = '\0';

    int status;
    char *name = strncmp(plain, "_Z", 2) ? NULL : cxa_demangle(plain, NULL, NULL, &status);
    if (name)
        return name;
    const char *marker = strncmp(plain, "__", 2) ? NULL : strstr(plain + 2, "_MOD_");
    if (marker)
        return must_format("%.*s::%s", (int)(marker - plain - 2), plain + 2, marker + 5);
    return TAKE(plain);
}

char *demangle(const char *symbol)
{
    AUTO_FREE char *name = demangle_signature(symbol);
    drop_abi_tags(name);
    drop_parameters(name);
    return must_strdup(without_result(name));
}
