"""Each parser that we wrote, with the pieces that its input is made of."""

from datetime import UTC, datetime
from pathlib import Path

from mesh.client.mesh_shell import commands
from mesh.extensions.audit.plans import tasks_in
from mesh.extensions.drift.dangers import danger_in
from mesh.extensions.layers import guards
from mesh.extensions.memory import drafts, replies
from recall.chunks import chunks_of
from scanner.contracts.deadlines import parse_when
from scanner.text.secrets import mask
from verify.claims.comparisons import find_comparisons
from verify.claims.prose import find_claims
from verify.files.roles import Role
from verify.proof.changes import Change
from verify.proof.findings.search import search
from verify.run.admission import refusal
from verify.run.request import Request
from verify.run.results.printed import summarise
from verify.settings import VerifySettings

COMMON = (*" \n\t\r\\'\"`([{)]}|:.,-_/*#=<>@a0가語é\0", "9" * 30, "٣", "²", "\u2028", "\udc80")
DATES = (
    "2027",
    "-01",
    "-05",
    "T18",
    ":00",
    "+09:00",
    "Z",
    "KST",
    "pm",
    "년",
    "月",
    "Jan ",
    "2h",
    "3d",
)
CLAIMS = (
    *(
        "22 tests ",
        "pass",
        "passed ",
        "GREEN",
        "all ",
        "not ",
        "0 failed",
        "lint is clean",
        "22/22",
    ),
    *(
        "`pytest -q`",
        "```\n",
        "$ npm test\n",
        "- [x] ",
        "테스트 ",
        "통과",
        "测试",
        "通过",
        "テスト",
        "成功",
    ),
)
SHELL = (
    *("pytest ", "npm test ", "cd a", " && ", "X=1 ", "-k ", "--", "$(", "<<E\n", "2>&1", "| tail"),
    *("uv run ", "make ", "sh -c ", "sudo ", "env ", "rm -rf ", "git push ", "../", "~", ";"),
)
CANDIDATES = (
    "TYPE: rule",
    " | ",
    "TEXT: ",
    "TRIGGERS: ",
    "**",
    "- ",
    "규칙: ",
    "A ",
    "1,",
    "yes",
    "?",
)
SECRETS = ("password", "token: ", "sk-", "ghp_", "eyJ", "://", "Bearer ", "-----BEGIN ", "ignore ")
OUTPUT = (
    "==== ",
    "3 passed",
    " in 1s",
    "Tests: ",
    "ok ",
    "--- FAIL",
    "Ran 3 tests",
    "\x1b[",
    "# pass ",
)
MARKDOWN = ("## ", "1. ", "- [ ] ", "```", "Add ", "**", "a_b", "| ", "<!--", "](")
COMPARISONS = ("no new ", "errors ", "regressions", "pre-existing ", "added 12 ", "tests ", "fail ")
COMMENTS = ("matches ", "hard-coded ", "the ", "tests ", "given ", "expects", "--", "'s ", "# ")

_NOW = datetime(2027, 1, 1, tzinfo=UTC)


def _findings_in_comment(text):
    text = text.encode(errors="replace").decode().replace("\n", "\n# ")
    return search([Change("cart.py", Role.SOURCE, None, f"# {text}\n", "100644")], lambda _: {})


PARSERS = {
    "deadlines": (lambda text: parse_when(text, _NOW), DATES),
    "claims": (find_claims, CLAIMS),
    "comparisons": (find_comparisons, COMPARISONS),
    "comments": (_findings_in_comment, COMMENTS),
    "commands": (
        lambda text: refusal(Request(Path("/shop"), text), VerifySettings(sandbox="off"), {}),
        SHELL,
    ),
    "deny rules": (lambda text: list(commands(text, "/shop")), SHELL),
    "dangers": (lambda text: danger_in(text, "/shop", "/shop"), SHELL),
    "candidates": (drafts.parse, CANDIDATES),
    "replies": (lambda text: (replies.read_reply(text), replies.last_question(text)), CANDIDATES),
    "secrets": (mask, SECRETS),
    "guards": (guards.objection, SECRETS),
    "summaries": (summarise, OUTPUT),
    "chunks": (lambda text: chunks_of("", "", text), MARKDOWN),
    "plans": (tasks_in, MARKDOWN),
}
