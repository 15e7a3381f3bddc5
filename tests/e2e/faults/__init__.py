"""The fault harness: runs an MPI program under faults that a seed picks, and judges the result."""
