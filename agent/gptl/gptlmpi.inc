! gptl.inc declares the functions that need MPI too, as older programs
! expect. This file is for those that include both.
