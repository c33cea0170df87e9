"""All that passes through Temporal, and so stays in its history. No field may hold anything read from a screen.

Hosts may run different releases, so a field is only ever added, with a default.
"""

from dataclasses import dataclass, field

#: Every worker takes workflows from this queue. Its attempts come on a queue of its own.
QUEUE = "phonewright"
RUN = "phonewright.run"
SURVEY = "phonewright.survey"
LIST_HOSTS = "phonewright.hosts"
OFFER = "phonewright.offer"
ATTEMPT = "phonewright.attempt"
#: A run keeps its state in its memo, which can be read with no worker alive.
ORDER = "order"
SILENT_HOSTS = "silent"
PLACE = "place-"


def host_named(identity: str) -> str:
    return identity.partition("#")[0]


def queue_of(identity: str) -> str:
    return f"{QUEUE}/{identity}"


@dataclass(frozen=True)
class Job:
    """What a host is asked to do. It names a routine and carries no code, approval or policy."""

    routine: str
    params: dict[str, str] = field(default_factory=dict)
    timeout: float = 300
    heals: bool = True
    restart: bool = False
    #: Seconds to wait for each answer of the host's owner.
    wait: float = 0


@dataclass(frozen=True)
class Order:
    """A job, with the phones to run it on and how late it may begin."""

    job: Job
    #: Each is SERIAL@HOST, or a serial that only one host offers.
    phones: list[str] = field(default_factory=list)
    #: Every phone that has all of these.
    tags: list[str] = field(default_factory=list)
    on_all: bool = False
    #: Only one of those phones: the first that is free.
    on_any: bool = False
    #: No attempt begins later than this after the run was due.
    late_seconds: float = 60
    silence_seconds: float = 20
    #: For a schedule.
    cron: str = ""
    zone: str = ""


@dataclass(frozen=True)
class Phone:
    """A phone that a worker offers."""

    serial: str
    #: The worker's identity: its host's name, and after a # what tells it from another of that name.
    worker: str
    state: str
    tags: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.serial}@{host_named(self.worker)}"


@dataclass(frozen=True)
class Survey:
    """The phones that the hosts offer now."""

    phones: list[Phone] = field(default_factory=list)
    #: Hosts that were there a short while ago, and did not answer.
    silent: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Attempt:
    """A job for one phone, as its host receives it."""

    serial: str
    job: Job
    is_scheduled: bool = False


@dataclass(frozen=True)
class Outcome:
    """How things stand on one phone. Messages and values can quote a screen, so they stay on the host."""

    device: str
    #: A result's status or, until there is one, "queued", "running" or "waiting".
    status: str
    touched: bool = False
    #: An error's code, or one of the fleet's own reasons.
    code: str | None = None
    steps: int = 0
    line: int | None = None
    seconds: float = 0
    #: The host's own id for the run, and its version of the routine.
    run: str | None = None
    version: int | None = None
    #: The request that waits for the host's owner.
    request: str | None = None
    #: The phones that an ambiguous name could mean, or those that were tried before this one.
    others: list[str] = field(default_factory=list)
