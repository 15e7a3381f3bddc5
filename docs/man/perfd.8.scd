perfd(8)

# NAME

perfd - collect the profiles of a node's ranks

# SYNOPSIS

*perfd* *--help* | *--version*

# DESCRIPTION

The first *perfd-wrap*(1) of a step on a node starts *perfd* as its user's
collector. It stores what the ranks record, publishes it for *perfq*(1), and
leaves when the ranks have gone.

# SEE ALSO

*perfd-wrap*(1), *perfq*(1)
