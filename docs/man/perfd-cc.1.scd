perfd-cc(1)

# NAME

perfd-cc - compile a program so that its functions and loops are timed

# SYNOPSIS

*perfd-cc* [*-u*] [*--select* _FILE_] _COMPILER_ [_ARG_]...

*perfd-cc --select* _FILE_ *--unmatched* _BINARY_...

# DESCRIPTION

*perfd-cc* runs _COMPILER_ with the arguments given, and adds what instruments
the code and links it with perfd's agent. The program then records each run,
with or without *perfd-wrap*(1), and *perfq*(1) shows the results.

_COMPILER_ is *gcc*, *g++*, *gfortran*, *clang* or *clang++*, or a wrapper
around one, such as *mpicc*. *ccache* may stand before it. Use *perfd-cc* both
to compile and to link. A command that does neither is run unchanged.

# OPTIONS

*-u*, *--user-functions*
	Time each of the program's own functions. Those that the compiler inlines
	stay inlined, and are not timed.

*--select* _FILE_
	Time the routines and loops that a selection file picks. A file with a list
	of routines or files implies *-u*.

*--unmatched*
	Compile nothing, and list the rules of _FILE_ that matched nothing in the
	programs and libraries named.

*-h*, *--help*; *--version*
	Show the usage or the version.

# SELECTION FILES

The syntax is TAU's. Each section has one rule a line.

```
# A comment
BEGIN_EXCLUDE_LIST
void swap(int *, int *)
Vector::#
"#_helper"
END_EXCLUDE_LIST

BEGIN_FILE_EXCLUDE_LIST
third_party/*
END_FILE_EXCLUDE_LIST

BEGIN_INSTRUMENT_SECTION
loops routine="FOO"
loops file="loop_test.cpp" routine="double multiply#"
END_INSTRUMENT_SECTION
```

*BEGIN_INCLUDE_LIST* and *BEGIN_FILE_INCLUDE_LIST* start lists of the only
routines and files to time. Exclusion wins over inclusion.

A routine is a name, or a signature. *#* stands for any text, and so does *\**
in a name or a file; *?* stands for one character. A rule that starts with *#*
goes in double quotes. Fortran names match in any letter case. A routine whose
whole name is in the include list is kept from being inlined.

*loops* times each outer loop of the routines, as
_Loop: FUNCTION (FILE:LINE)_. *level=*_N_ adds the loops nested in them, down
to level _N_. TAU's other commands are reported and have no effect.

# COMPILERS

The plugin that does all of the above fits only the GCC that perfd was built
with. To have it for another, build perfd with that GCC's *g++* as *CXX*.

Any other GCC gets *-finstrument-functions*, which times inlined functions too
and can be much slower. clang times what it has not inlined, functions from
system headers included. Neither can time loops, and for both the lists are
stored in the binary at the link and applied when it runs.

A static program cannot load the agent. It is built and runs, but records
nothing.

# EXIT STATUS

The compiler's own. Before it starts: 125 for a wrong option or selection file,
126 if it cannot be run, and 127 if it is not found.

With *--unmatched*: 0 if every rule matched, 1 if some did not, and 125 if a
file cannot be read.

# EXAMPLES

```
perfd-cc -u mpicc -O2 app.c -o app
./configure CC="perfd-cc -u mpicc" FC="perfd-cc -u mpifort"
cmake -DCMAKE_CXX_COMPILER_LAUNCHER="perfd-cc;-u" \\
      -DCMAKE_CXX_LINKER_LAUNCHER="perfd-cc;-u" ..
perfd-cc --select select.tau --unmatched app
```

# SEE ALSO

*perfd-wrap*(1), *perfq*(1)
