"""perfq's reports as Python values."""

import csv
import io
import json


class Reports:
    """`perfq` is a function that runs perfq with arguments, and returns its result."""

    def __init__(self, perfq):
        self.perfq = perfq

    def json(self, *arguments):
        return json.loads(self.perfq(*arguments, "--format", "json").stdout)

    def csv(self, *arguments):
        text = self.perfq(*arguments, "--format", "csv").stdout
        return list(csv.DictReader(io.StringIO(text, newline="")))

    def lines(self, *arguments):
        """The rows of the CSV as text, without a last column `estimated` where that is false."""
        header, *rows = self.perfq(*arguments, "--format", "csv").stdout.splitlines()
        exact = ",false" if header.endswith(",estimated") else ""
        return [row.removesuffix(exact) for row in rows]

    def rows(self, *arguments):
        return self.json(*arguments)["rows"]

    def warnings(self, *arguments):
        return self.json("timing", *arguments)["run"]["warnings"]

    def timing(self, *arguments):
        """The rows of the timing summary, by name."""
        return {row["name"]: row for row in self.rows("timing", *arguments)}

    def calls(self, *arguments):
        """{MPI call: how often}, summed over the ranks."""
        return self._of_mpi_calls("calls", arguments)

    def bytes(self, *arguments):
        """{MPI call: bytes}, summed over the ranks, for the calls that have any."""
        sizes = self._of_mpi_calls("bytes", arguments)
        return {name: size for name, size in sizes.items() if size}

    def bytes_by_rank(self, ranks):
        """{MPI call: [each rank's bytes]}, for the calls that have any."""
        sizes = {}
        for row in self.rows("timing", "--by", "rank"):
            if row["name"].startswith("MPI_") and row["bytes"]:
                sizes.setdefault(row["name"], [0] * ranks)[row["rank"]] = row["bytes"]
        return sizes

    def side(self, side):
        """{(source, destination): (messages, bytes)}, as the "send" or "recv" side saw it."""
        rows = self.rows("commmatrix", "--side", side)
        return {(row["src"], row["dst"]): (row["messages"], row["bytes"]) for row in rows}

    def matrix(self):
        """The matrix of a clean run, on which senders and receivers must agree."""
        sent = self.side("send")
        assert sent == self.side("recv")
        return sent

    def states(self, *arguments):
        return [row["state"] for row in self.rows("ranks", *arguments)]

    def _of_mpi_calls(self, column, arguments):
        rows = self.timing(*arguments)
        return {name: row[column] for name, row in rows.items() if name.startswith("MPI_")}
