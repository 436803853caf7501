"""One turn of a worker: prepare its worktree, run its client, and record how that ended."""

import json
import os
import shutil
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from mesh.agents import AGENTS, DEFAULT
from mesh.agents.headless import Heard, Sign
from mesh.briefing.mandates import gets_a_worker, project_asked
from mesh.merging.target import target_of
from mesh.merging.worktree_names import find_dialog
from mesh.runtime import processes
from mesh.runtime.launcher import write_launcher
from mesh.verifier.usual_checks import usual_checks
from mesh.workers.allowed import allowed_commands
from mesh.workers.child import Child
from mesh.workers.commits import begin_merge, catch_up, commit_work, uncommitted_files
from mesh.workers.due import new_mail
from mesh.workers.environment import worker_environ
from mesh.workers.roster import give_up, log_file, note_death, update
from mesh.workers.worktrees import bring_in, make_worktree, place_for, write_given_tests
from mesh.workspace import Workspace, now
from scanner.contracts.model import Contract, Status
from scanner.dialogs.checkouts import Place
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.journal.records import Worker, WorkerState
from scanner.text.lists import some
from scanner.text.quote import one_line
from scanner.text.secrets import mask

_PAUSE_SECONDS = 0.2
_MINUTES_BEFORE_RETRY = (1, 5, 15, *[30] * 24)
_SECONDS_FOR_AN_ANSWER = 600
_MOST_REFUSALS = 5
# It stands as the person's own words, so it holds none of a note's.
_PROMPT = (
    "Carry out the Dialog Mesh contract {id} in this worktree. `mesh inbox` shows the request, and "
    "any news of it. {commit} Then say `mesh contract done {id}`, unless it is done already. "
    "Nobody is watching, so if you can't go on, dispute or decline it, with your reason."
)
_COMMIT = {True: "Commit your work.", False: "Only edit the files: Git's steps are taken for you."}


class _Cut(Exception):
    """The turn must end before its client does."""


class Turn:
    def __init__(self, workspace: Workspace, contract: Contract) -> None:
        main = project_asked(workspace, contract.receiver, contract.asker or contract.opener)
        assert main
        self.was_stopped = False
        self._workspace, self._contract, self._main = workspace, contract, main
        self._settings = workspace.settings_for(main).workers
        self._worker = self._first_record()
        self._agent = AGENTS.get(self._worker.agent, DEFAULT)
        self._began = time.monotonic()
        self._api_error: str | None = None
        self._committed: str | None = None
        signal.signal(signal.SIGTERM, lambda *_: setattr(self, "was_stopped", True))

    def take(self) -> None:
        self._update(state=WorkerState.WORKING, cause=None, retry_at=0.0, is_cut=False)
        try:
            if self._worker.turns >= self._settings.turns:
                raise BadInput(f"has used its {self._settings.turns} turns (workers.turns)")
            self._run_client(self._prepare())
        except _Cut:
            state = WorkerState.STOPPED if self.was_stopped else WorkerState.RESTING
            self._end(state=state, is_cut=True)
        except (BadInput, OSError) as error:
            self._end()
            give_up(self._workspace, self._worker, str(error))

    def _first_record(self) -> Worker:
        """Return the worker's record, with fresh caps for a new contract or a new try."""
        contract, earlier = (
            self._contract,
            self._workspace.state.workers.named(self._contract.receiver),
        )
        is_over = earlier is None or earlier.state in (WorkerState.GIVEN_UP, WorkerState.RETIRED)
        if earlier and earlier.contract == contract.key and not is_over:
            return earlier
        agent = contract.agent or self._settings.agent or DEFAULT.name
        fresh = Worker(contract.receiver, self._main.project, contract.key, agent)
        if earlier is None or not os.path.isdir(earlier.checkout):
            return fresh
        return Worker(
            *(fresh.name, fresh.project, fresh.contract, agent),
            checkout=earlier.checkout,
            branch=earlier.branch,
            is_set_up=earlier.is_set_up,
            is_prepared=earlier.is_prepared and earlier.contract == contract.key,
            conversation=earlier.conversation if earlier.agent == agent else None,
        )

    def _prepare(self) -> Dialog:
        workspace, main, name = self._workspace, self._main, self._worker.name
        if not os.path.isdir(self._worker.checkout):
            self._choose_worktree()
        worker = self._worker
        if worker.branch is None:
            return find_dialog(workspace, name, Place(main.checkout, main.project))
        dialog = make_worktree(workspace, main, name, Path(worker.checkout), worker.branch)
        if not worker.is_set_up and self._settings.setup:
            self._set_up(self._settings.setup)
        self._update(is_set_up=True)
        if not worker.is_prepared:
            bring_in(workspace, dialog, self._contract)
            self._update(is_prepared=True)
        write_given_tests(workspace, dialog, self._contract)
        return dialog

    def _set_up(self, command: str) -> None:
        checkout = Path(self._worker.checkout)
        catch_up(checkout, target_of(self._workspace, self._main.project).tip)
        setup = self._run(["sh", "-c", command], lambda _: None)
        if setup.process.returncode:
            raise BadInput(f"couldn't be set up: workers.setup ended in {setup.last_words}")
        if left := uncommitted_files(checkout):
            raise BadInput(
                f"couldn't be set up: workers.setup left {some(left)} in {checkout}, which would "
                "land with the work. Have Git ignore what it makes"
            )

    def _choose_worktree(self) -> None:
        """Take the person's worktree of that name if there is one. Record ours before making it."""
        main, name = self._main, self._worker.name
        with suppress(BadInput):
            theirs = find_dialog(self._workspace, name, Place(main.checkout, main.project))
            if os.path.isdir(theirs.checkout):
                self._update(checkout=theirs.checkout, branch=None)
                return
        path, branch = place_for(self._workspace, main, name)
        fresh = {"is_set_up": False, "is_prepared": False, "conversation": None}
        self._update(checkout=str(path), branch=branch, **fresh)

    def _run_client(self, dialog: Dialog) -> None:
        workspace, contract, home = self._workspace, self._contract, self._workspace.home
        headless = self._agent.headless(home)
        if not shutil.which(self._agent.name):
            raise BadInput(f"can't start: `{self._agent.name}` isn't on the PATH")
        if not headless.can_commit and workspace.state.merges.failed_landing(contract):
            begin_merge(Path(dialog.checkout), target_of(workspace, dialog.project).tip)
        prompt = _PROMPT.format(id=contract.id, commit=_COMMIT[headless.can_commit])
        usual = usual_checks(workspace, Place(self._main.checkout, dialog.project))
        argv = headless.command(
            home,
            f"{prompt} {self._agent.advice}".strip(),
            self._worker.conversation,
            allowed_commands(contract, usual),
        )
        mail, messages = new_mail(workspace, dialog, now(), ()), len(workspace.state.messages)

        def hear(line: str) -> None:
            for heard in _read(line, headless.read_event, headless.read_text):
                self._hear(heard)

        write_launcher(home)
        client = self._run(argv, hear, commits_at_once=not headless.can_commit)
        self._commit()
        if self._api_error is not None:
            self._wait_for_the_api(self._api_error)
        elif client.process.returncode:
            self._end()
            note_death(workspace, self._worker, client.last_words)
        else:
            # If it has asked something, it is better woken by the answer.
            has_asked = any(
                m.writer == dialog.id for m in list(workspace.state.messages.values())[messages:]
            )
            retry_at = time.time() + _SECONDS_FOR_AN_ANSWER if has_asked else 0.0
            self._end(turns=self._worker.turns + 1, errors=0, told=tuple(mail), retry_at=retry_at)

    def _run(
        self, argv: list[str], hear: Callable[[str], None], commits_at_once: bool = False
    ) -> Child:
        workspace, home = self._workspace, self._workspace.home
        environ = worker_environ(home, Path(self._worker.project), os.environ)
        child = Child(argv, self._worker.checkout, environ, log_file(home, self._worker.name))
        try:
            pid = child.process.pid
            self._update(client=(pid, processes.start_time(pid) or 0.0))
            while True:
                has_ended = child.process.poll() is not None
                for line in child.new_lines():
                    hear(line)
                workspace.refresh()
                self._contract = workspace.state.contract(self._contract.key) or self._contract
                if has_ended and not self.was_stopped:
                    return child
                self._require_going_on()
                if commits_at_once and self._committed != self._contract.delivery:
                    self._commit()
                time.sleep(_PAUSE_SECONDS)
        finally:
            child.end()

    def _require_going_on(self) -> None:
        workspace, contract = self._workspace, self._contract
        is_wanted = contract.is_open or contract.status is Status.CONSUMED
        is_ours = workspace.state.workers.named(contract.receiver) == self._worker
        is_granted = gets_a_worker(workspace, contract) and not workspace.state.paused
        if self.was_stopped or not (is_wanted and is_ours and is_granted):
            raise _Cut
        if self._seconds_used() > 60 * self._settings.minutes:
            raise BadInput(f"has used its {self._settings.minutes:g} minutes (workers.minutes)")

    def _hear(self, heard: Heard) -> None:
        if heard.sign is Sign.CONVERSATION and heard.text:
            self._update(conversation=heard.text)
        elif heard.sign is Sign.REFUSAL:
            refused = dict.fromkeys((*self._worker.refused, one_line(mask(heard.text), 200)))
            self._update(refused=tuple(refused)[-_MOST_REFUSALS:])
        elif heard.sign is Sign.API_ERROR:
            self._api_error = heard.text or "an API error"
        elif heard.sign is Sign.API_TROUBLE:
            self._update(cause=self._worker.cause or heard.text)
        elif self._worker.cause:
            self._update(cause=None)

    def _commit(self) -> None:
        """Commit work that has been judged. In the person's own worktree, they commit."""
        contract, checkout = self._contract, self._worker.checkout
        is_judged = contract.status is Status.CONSUMED or contract.awaits_giver
        if is_judged and contract.work and self._worker.branch:
            self._committed = contract.delivery
            # If Git refuses, the landing says that the work is uncommitted.
            with suppress(OSError):
                commit_work(Path(checkout), contract, self._workspace.not_in_tree(checkout))

    def _wait_for_the_api(self, cause: str) -> None:
        errors = self._worker.errors
        if errors >= len(_MINUTES_BEFORE_RETRY):
            raise BadInput(f"kept failing: {cause}")
        retry_at = time.time() + 60 * _MINUTES_BEFORE_RETRY[errors]
        self._end(state=WorkerState.WAITING, cause=cause, errors=errors + 1, retry_at=retry_at)

    def _end(self, state: WorkerState = WorkerState.RESTING, **changes: Any) -> None:
        conversation = self._worker.conversation or self._session_seen_by_hooks()
        times = {"seconds": self._seconds_used(), "ended": time.time()}
        self._update(state=state, client=None, conversation=conversation, **times | changes)

    def _session_seen_by_hooks(self) -> str | None:
        dialog = self._workspace.state.directory.at(self._worker.checkout)
        events = reversed(self._contract.history)
        return next((e.session for e in events if dialog and e.dialog == dialog.id), None)

    def _seconds_used(self) -> float:
        return self._worker.seconds + time.monotonic() - self._began

    def _update(self, **changes: Any) -> None:
        self._worker = update(self._workspace, self._worker, **changes)


def _read(
    line: str, as_event: Callable[[Any], Iterator[Heard]], as_text: Callable[[str], Iterator[Heard]]
) -> Iterator[Heard]:
    with suppress(ValueError):
        if line.startswith("{"):
            return as_event(json.loads(line))
    return as_text(line)
