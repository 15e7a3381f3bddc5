"""Passes buffers and a pickled object round a ring, with mpi4py."""

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
after, before = (world.rank + 1) % world.size, (world.rank - 1) % world.size

values = array("d", [world.rank] * 4)
for _ in range(10):
    world.Sendrecv_replace(values, after, source=before)

request = world.isend({"from": world.rank}, after)
greeting = world.recv(source=MPI.ANY_SOURCE)
request.wait()

total = array("d", [0])
world.Allreduce(values[:1], total)
if world.rank == 0:
    print(values[0], greeting, total[0])
    print(len(MPI.pickle.dumps(greeting)))
