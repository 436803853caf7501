"""What the journal knows about worktrees and main: conflicts, landings, and what broke."""

from dataclasses import dataclass, replace

from scanner.contracts.model import Contract
from scanner.journal import records
from scanner.journal.packed import Packed
from scanner.proofs import Verdict


@dataclass(frozen=True, slots=True)
class OnMain:
    """A contract's work, once main has it."""

    landed: records.WorkLanded
    good: str
    """The latest commit of main on which its check is known to pass, else the one that took it."""
    checked: str | None = None
    broken: records.MainChecked | None = None
    """The first failure since ``good``."""


class Merges:
    def __init__(self) -> None:
        self.conflicts: dict[str, tuple[records.Conflict, ...]] = {}
        self.tips: dict[str, str] = {}
        """By project: main's commit when we last looked."""
        self.landings: list[records.LandingTried] = []
        self._on_main: Packed[str, OnMain] = Packed()
        self._last_landings: dict[str, records.LandingTried] = {}
        self._taken_out: set[str] = set()
        self.pushed: dict[tuple[str, str], str] = {}
        """By remote and branch: the commit that we pushed there last."""
        self._pull_requests: Packed[str, records.PullRequestMade] = Packed()

    def on_main(self, contract: Contract) -> OnMain | None:
        found = self._on_main.get(contract.key)
        return found if found and found.landed.delivery == contract.delivery else None

    def was_taken_out(self, contract: Contract) -> bool:
        return contract.delivery in self._taken_out

    def last_landing(self, dialog: str) -> records.LandingTried | None:
        return self._last_landings.get(dialog)

    def failed_landing(self, contract: Contract) -> records.LandingTried | None:
        """Return the last attempt to land its worktree, if that left its work waiting."""
        last = self._last_landings.get(contract.work.dialog) if contract.work else None
        is_waiting = last and contract.delivery in last.deliveries and not self.on_main(contract)
        return last if is_waiting else None

    def pull_request(self, contract: Contract) -> records.PullRequestMade | None:
        return self._pull_requests.get(contract.delivery or "")

    def add_pull_request(self, record: records.PullRequestMade) -> None:
        self.pushed[record.remote, record.branch] = record.commit
        for delivery in record.deliveries:
            self._pull_requests[delivery] = record

    def take_out(self, record: records.WorkTakenOut) -> None:
        self._on_main.pop(record.contract, None)
        self._taken_out.add(record.delivery)

    def set_conflicts(self, record: records.ConflictsFound) -> None:
        self.conflicts[record.project] = record.conflicts

    def move_main(self, record: records.MainMoved) -> None:
        self.tips[record.project] = record.commit

    def add_landing(self, record: records.LandingTried) -> None:
        self.landings.append(record)
        self._last_landings[record.dialog] = record

    def add_landed(self, record: records.WorkLanded) -> None:
        self._on_main[record.contract] = OnMain(record, record.commit)
        self._taken_out.discard(record.delivery)

    def add_check(self, record: records.MainChecked) -> None:
        known = self._on_main.get(record.contract)
        if known is None:
            return
        known = replace(known, checked=record.commit)
        if record.verdict is Verdict.VERIFIED:
            known = replace(known, good=record.commit, broken=None)
        elif record.verdict is Verdict.REFUTED:
            known = replace(known, broken=known.broken or record)
        self._on_main[record.contract] = known
