"""Split a shell line into simple commands, without running or expanding anything.

Standard library only: the hook client uses this when no sidecar answers.
"""

import re
from dataclasses import dataclass, field, replace

_WORD = r"""(?:'[^']*+'|"(?:\\.|[^"\\])*+"|\\.|\$\([^()]*+\)|`[^`]*+`|[^ \t\r\n;&|()<>'"\\])++"""
_TOKEN = rf"""(?sx)
    (?P<space>(?:[ \t\r]|\\\r?\n)++|\#[^\n]*+)
  | (?P<stream>\d?>&[\d-])
  | (?P<arrow>&>>?|\d?>[>|&]?|<<<|<<-?|<)[ \t]*+(?P<target>{_WORD})?
  | (?P<operator>&&|\|\||\|&|[;&|()\n])
  | (?P<word>{_WORD})
  | (?P<stray>.)
"""
_PIECE = r"""(?s)'([^']*+)'|"((?:\\.|[^"\\])*+)"|\\(.)|([^'"\\]++)"""


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    raw: str
    expands: bool = False
    """A shell would put a variable, a home folder or a command's output here."""
    globs: bool = False


@dataclass(frozen=True, slots=True)
class Simple:
    """One command, with the operator that follows it."""

    words: tuple[Word, ...]
    redirects: tuple[str, ...]
    then: str
    inputs: tuple[Word, ...] = ()
    outputs: tuple[Word, ...] = ()
    """The files of its redirects."""
    document: str = ""
    """Its here-document or here-string."""

    @property
    def argv(self) -> list[str]:
        return [word.text for word in self.words]


@dataclass(slots=True)
class _Parts:
    """The command that is being read."""

    words: list[Word] = field(default_factory=list)
    redirects: list[str] = field(default_factory=list)
    inputs: list[Word] = field(default_factory=list)
    outputs: list[Word] = field(default_factory=list)
    document: str = ""

    def redirect(self, arrow: str, target: Word) -> None:
        if arrow == "<<<":
            self.document = target.text
        elif arrow == "<":
            self.inputs.append(target)
        elif ">" in arrow:
            self.outputs.append(target)

    @property
    def is_empty(self) -> bool:
        return not (self.words or self.redirects)

    def ended_by(self, operator: str) -> Simple:
        files = tuple(self.inputs), tuple(self.outputs)
        return Simple(tuple(self.words), tuple(self.redirects), operator, *files, self.document)


def split(line: str) -> list[Simple]:
    """Split ``line``. An unclosed quote is returned as a redirect, which no caller accepts."""
    commands: list[Simple] = []
    parts, position = _Parts(), 0
    # The here-documents that follow this line: whose each is, and the word that ends it.
    awaited: list[tuple[int, str]] = []
    whole_lines = {text.strip() for text in line.split("\n")} if "<<" in line else set()
    tokens = re.compile(_TOKEN)
    while token := tokens.match(line, position):
        position = token.end()
        if token["word"]:
            parts.words.append(_word(token[0]))
        elif token["operator"]:
            if not parts.is_empty or token[0] != "\n":
                commands.append(parts.ended_by(token[0]))
            parts = _Parts()
            if token[0] == "\n":
                position = _attach_documents(line, position, awaited, commands)
                awaited = []
        elif not token["space"]:
            parts.redirects.append(token[0])
            if token["stray"]:
                break
            if token["target"]:
                target = _word(token["target"])
                parts.redirect(token["arrow"], target)
                # With no such line it is a shift, as in `$((1<<n))`.
                if token["arrow"] in ("<<", "<<-") and target.text in whole_lines:
                    awaited.append((len(commands), target.text))
    if not parts.is_empty:
        commands.append(parts.ended_by(""))
    return commands


def _attach_documents(
    line: str, position: int, awaited: list[tuple[int, str]], commands: list[Simple]
) -> int:
    """Give the ``awaited`` here-documents to their commands, and return where the last ends."""
    for index, closer in awaited:
        document, position = _document(line, position, closer)
        commands[index] = replace(commands[index], document=document)
    return position


def _document(line: str, start: int, closer: str) -> tuple[str, int]:
    end = re.compile(rf"(?m)^[ \t]*+{re.escape(closer)}[ \t\r]*+$").search(line, start)
    if end is None:
        return line[start:], len(line)
    return line[start : end.start()], end.end()


def is_assignment(word: str) -> bool:
    return re.match(r"[A-Za-z_]\w*+=", word) is not None


def _word(raw: str) -> Word:
    text, expands, globs = [], raw.startswith("~"), False
    for single, double, escaped, bare in re.findall(_PIECE, raw):
        live = re.sub(r"\\.", "", double) + bare
        expands = expands or re.search(r"`|\$[\w{(@*?!#$-]", live) is not None
        globs = globs or "*" in bare or "?" in bare
        text.append(
            single + re.sub(r'\\\n|\\(["\\$`])', r"\1", double) + bare + escaped.strip("\n")
        )
    return Word("".join(text), raw, expands, globs)
