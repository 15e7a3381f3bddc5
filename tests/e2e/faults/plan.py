"""What happens in a trial, and when. A seed fixes all of it; the scheduler adds its own chance."""

import random
from dataclasses import dataclass

from faults.kinds import AFTER, BEFORE, ENDING, KILL_RANK, KINDS, OF_SERVICE, STARTING, Kind
from faults.ledger import STEPS
from toolchain import MPICH, OPENMPI, Mpi

_MOMENTS = {BEFORE: "before the launch", STARTING: "at the start", ENDING: "at the end"}
_MOMENTS[AFTER] = "after the end"
_DELAYS_S = {BEFORE: 0, STARTING: 0.15, ENDING: 0.08}  # at most; in a step it is 5 ms


def _when(moment):
    return _MOMENTS.get(moment, f"in step {moment}")


@dataclass(frozen=True)
class Fault:
    kind: Kind
    moment: int
    delay_s: float = 0
    healed: int = AFTER  # just ahead of that moment

    def __str__(self):
        healed = f", healed {_when(self.healed)}" if self.kind.lasts else ""
        return f"{self.kind.name} {_when(self.moment)}{healed}"


@dataclass(frozen=True)
class Plan:
    seed: int = 0
    mpi: Mpi = MPICH
    ranks: int = 2
    status: int = 0
    faults: tuple = ()
    with_service: bool = False
    flags: tuple = ()
    rests_s: tuple = (0,) * STEPS  # after each step, for collectors to store and publish
    looks: tuple = ()  # the steps after which perfq is run

    @property
    def death(self):
        return next((fault for fault in self.faults if fault.kind.kills_rank), None)

    def __str__(self):
        setting = [f"{self.mpi.name} on {self.ranks} ranks", " ".join(self.flags)]
        setting += ["site service"] * self.with_service + [f"exit {self.status}"]
        return f"seed {self.seed} ({', '.join(setting)}): {'; '.join(map(str, self.faults))}"

    def yardsticks(self):
        """The plans whose runs without perfd show how this one may end."""
        plain = Plan(mpi=self.mpi, ranks=self.ranks, status=self.status)
        killed = Plan(mpi=self.mpi, ranks=self.ranks, faults=(Fault(KILL_RANK, 1),))
        return [plain, killed] if self.death else [plain]


def _draw_fault(dice, kind, earliest, latest):
    moment = dice.randint(max(kind.earliest, earliest), min(kind.latest, latest))
    delay_s = dice.uniform(0, _DELAYS_S.get(moment, 0.005))
    healed = dice.choice([AFTER, dice.randint(moment + 1, AFTER)])
    return Fault(kind, moment, delay_s, healed)


def draw(seed):
    """Seeds take the kinds in turn. The first of each has it alone, and in a step, where it cannot
    miss; later ones add up to three more."""
    dice = random.Random(seed)
    kinds, is_alone = [KINDS[seed % len(KINDS)]], seed < len(KINDS)
    for kind in [] if is_alone else dice.sample(KINDS, dice.randint(0, 3)):
        if not any(kind is other or kind.kills_rank and other.kills_rank for other in kinds):
            kinds.append(kind)

    earliest, latest = (1, STEPS - 1) if is_alone else (BEFORE, ENDING)
    faults = []
    for kind in sorted(kinds, key=lambda kind: not kind.kills_rank):
        if kind.earliest <= latest:
            faults.append(_draw_fault(dice, kind, earliest, latest))
            latest = faults[-1].moment if kind.kills_rank else latest
    return Plan(
        seed,
        mpi=dice.choice([OPENMPI, MPICH]),
        ranks=dice.choice([2, 3]),
        status=dice.choice([0, 0, 3]),
        faults=tuple(sorted(faults, key=lambda fault: (fault.moment, fault.kind.kills_rank))),
        with_service=dice.random() < 0.5 or any(kind in OF_SERVICE for kind in kinds),
        flags=("--interval", dice.choice(["0.05", "1"]), *["--trace"] * (dice.random() < 0.25)),
        rests_s=tuple(dice.choice([0, 0, 0, 0.1, 0.3, 1.2, 2.2]) for _ in range(STEPS)),
        looks=tuple(step for step in range(STEPS) if dice.random() < 0.25),
    )
