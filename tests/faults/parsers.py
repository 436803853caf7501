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
from verify.claims.prose import find_claims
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

_NOW = datetime(2027, 1, 1, tzinfo=UTC)

PARSERS = {
    "deadlines": (lambda text: parse_when(text, _NOW), DATES),
    "claims": (find_claims, CLAIMS),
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
