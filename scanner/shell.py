"""Split a shell line into simple commands, without running or expanding anything."""

import re
from dataclasses import dataclass

_TOKEN = r"""(?sx)
    (?P<space>(?:[ \t\r]|\\\r?\n)++|\#[^\n]*+)
  | (?P<heredoc><<-?[ ]*+["']?(?P<end>\w++)["']?)
  | (?P<redirect>\d?>&[\d-]|(?:&>>?|\d?>>?|<{1,3})[ ]*+[^\s;&|()<>]*+)
  | (?P<operator>&&|\|\||\|&|[;&|()\n])
  | (?P<word>(?:'[^']*+'|"(?:\\.|[^"\\])*+"|\\.|\$\([^()]*+\)|`[^`]*+`|[^ \t\r\n;&|()<>'"\\])++)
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

    @property
    def argv(self) -> list[str]:
        return [word.text for word in self.words]


def split(line: str) -> list[Simple]:
    """Split ``line``. An unclosed quote is returned as a redirect, which no caller accepts."""
    commands: list[Simple] = []
    words: list[Word] = []
    redirects: list[str] = []
    heredoc, position = None, 0
    tokens = re.compile(_TOKEN)
    while token := tokens.match(line, position):
        position = token.end()
        if token["word"]:
            words.append(_word(token[0]))
        elif token["operator"]:
            if words or redirects or token[0] != "\n":
                commands.append(Simple(tuple(words), tuple(redirects), token[0]))
            words, redirects = [], []
            if heredoc and token[0] == "\n":
                end = re.compile(rf"(?m)^\t*+{heredoc}$").search(line, position)
                heredoc, position = None, end.end() if end else len(line)
        elif not token["space"]:
            redirects.append(token[0])
            heredoc = token["end"] or heredoc
            if token["stray"]:
                break
    if words or redirects:
        commands.append(Simple(tuple(words), tuple(redirects), ""))
    return commands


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
