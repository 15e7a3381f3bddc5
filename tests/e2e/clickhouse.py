"""Real ClickHouse servers from tests/clickhouse-testbed.sh, with a database for each test."""

import base64
import configparser
import itertools
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

_SCRIPT = Path(__file__).resolve().parents[1] / "clickhouse-testbed.sh"
_NUMBERS = itertools.count()


class Servers:
    """Two shards. `cluster` is their cluster's name, or "" for two servers that stand alone."""

    def __init__(self, directory, cluster="perfd"):
        self.directory = directory
        self._testbed("start", cluster)
        self.urls = (directory / "urls").read_text().split()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._testbed("stop")

    def _testbed(self, command, *arguments):
        subprocess.run([_SCRIPT, command, self.directory, *arguments], check=True)

    def down(self, shard):
        self._testbed("down", str(shard))

    def up(self, shard):
        self._testbed("up", str(shard))

    def password(self, account):
        settings = configparser.ConfigParser()
        settings.read(self.directory / f"{account}.conf")
        return settings["engine"]["password"]

    def sql(self, query, account="admin", shard=1, database="system"):
        """The answer as text, or the server's refusal."""
        secret = base64.b64encode(f"{account}:{self.password(account)}".encode()).decode()
        request = urllib.request.Request(
            f"{self.urls[shard - 1]}/?database={database}", query.encode(),
            {"Authorization": f"Basic {secret}"},
        )
        try:
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(request) as answer:
                return answer.read().decode().strip()
        except urllib.error.HTTPError as refusal:
            return refusal.read().decode()


class Engine:
    """One database on the servers, as a sandbox's perfq reaches it."""

    def __init__(self, box, servers, database=None):
        self.box, self.servers, self.url = box, servers, servers.urls[0]
        self.database = database or f"test{next(_NUMBERS)}"
        box.env["PERFD_CREDENTIALS"] = self.credentials("admin")

    def credentials(self, account, **more):
        settings = {"user": account, "password": self.servers.password(account),
                    "database": self.database, **more}
        path = self.box.directory / f"engine{next(_NUMBERS)}.conf"
        path.touch(0o600)
        path.write_text("[engine]\n" + "".join(f"{k} = {v}\n" for k, v in settings.items()))
        return path

    def perfq(self, *arguments, **options):
        return self.box.perfq(*arguments, "--engine", self.url, **options)

    def init(self, *arguments):
        self.perfq("push", "--init", *arguments)
        return self

    def push(self, *arguments):
        """What perfq counts: runs that were sent, known, running and failed."""
        outcome = self.box.report.json("push", "--engine", self.url, *arguments)
        return {key: outcome[key] for key in ("sent", "known", "running", "failed") if outcome[key]}

    def rows(self, *arguments):
        return self.box.report.rows(*arguments, "--engine", self.url)

    def sql(self, query, **options):
        return self.servers.sql(query, **{"database": self.database, **options})

    def assert_same(self, command):
        """Both streams and the status, from the engine and from the files. Returns the output."""
        words = command.split() if isinstance(command, str) else command
        from_files = self.box.perfq(*words)
        assert self.perfq(*words) == from_files
        return from_files.stdout
