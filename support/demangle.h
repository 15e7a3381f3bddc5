/* From a linker's name to the one in the source. */
#pragma once

/* C++ names lose their parameters, Fortran's become module::procedure, and the suffixes of the
 * compiler's clones (.cold, .part.0) go. The caller frees the result. */
char *demangle(const char *symbol);

/* The same, but C++ keeps all that the symbol tells: "void f<int>(int) const". */
char *demangle_signature(const char *symbol);
