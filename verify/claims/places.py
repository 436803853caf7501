"""Read the folder and the commit that a note names as where a check ran."""

import re

from verify.claims.pages import Block

_PATH = r"[\w.@~/-]{1,200}"
_QUOTED = rf"`(?P<folder>{_PATH})`"
_UNQUOTED = rf"(?P<folder>(?a:{_PATH}))(?<!\.)"
_KIND_OF_FOLDER = r"(?: (?:folder|dir|directory|package|workspace))"
_IN = r"(?:(?:run|ran) )?(?:in|inside|from|under|within|cwd[:=]?|dir:) ?(?:the )?"
_NAMED = rf"{_QUOTED}(?! (?:mode|branch|env|container|worktree|image|profile))"
_WITH_SLASH = r"`?(?P<folder>\w[\w.-]*+(?:/[\w.-]++)*+/)`?"
_NAME = r"[a-z][a-z0-9_.-]*+"
_JOINT = r"(?:,? and |, | [+&] )"
_OTHER_COMMAND = r"`[^` ]++ [^`]++`"
_AFTER_COMMAND = (
    rf"[`* ]*+[(,:—–→-]? ?(?:(?:pass\w*|is \w+|green|clean|succeed\w*) )?{_IN}{_NAMED}",
    rf"[`* ]*+[(,]? ?{_IN}{_UNQUOTED}{_KIND_OF_FOLDER}?(?= ?(?:$|[:,;.)(→—–]|- |pass|is |succ))",
    rf"[`* ]*+[(（]{_WITH_SLASH}[)）]",
)
_BEFORE_COMMAND = (
    rf"(?:^|\W)(?i:{_IN}){_QUOTED}{_KIND_OF_FOLDER}?[*,:]*+ (?:(?:I |we )?ran )?[`*]*+$",
    rf"^\W*+(?i:{_IN}){_UNQUOTED}{_KIND_OF_FOLDER}?[*,:]++ (?:(?:I |we )?ran )?[`*]*+$",
    rf"^[|* ]*+{_QUOTED}[* ]*+[:：—–][* ]*+`?$",
    rf"(?:^|[ (`*]){_WITH_SLASH}[*) ]*+[:：—–|][* ]*+`?$",
    rf"{_QUOTED} ?(?:目[录錄])?(?:[下中里裡]|で|에서) ?(?:[执執运運]行|跑)?[:：]? ?`?$",
)
# "Changes in `src/`" names no place to run anything.
_OF_RUNS = r"(?:^\W*+|(?i:\b(?:ran|run|verif\w+|validat\w+|checks?|commands|pass\w*|green))\W++)"
_OVER_A_LIST = (
    rf"{_OF_RUNS}(?i:{_IN})(?=`|\S*/)`?{_UNQUOTED}`?{_KIND_OF_FOLDER}?(?:,? [\w ]{{1,20}})?\W*+$",
    rf"(?:^\W*?|\(){_WITH_SLASH}\W*+$",
)
_NO_FOLDER = (
    r"(?i)ci|main|master|develop|head|isolation|parallel|series|sequence|full|total|docker|wsl|it"
    r"|place|production|staging|sandbox|scratch|root|repo|repository|project|terminal|background"
    r"|(?:power)?shell|bash|\.?venv|worktree|container|general|progress|t?here|time|windows|linux"
    r"|macos|\./?|[\d.]+m?s?|(?:origin|feat|feature|fix|codex|claude)/.*|.*\w\.[a-z]{1,4}"
)
_FOLDER_COLUMN = r"(?i)folder|(?:work(?:ing )?)?dir\w*|cwd|目[录錄]|ディレクトリ|디렉[터토]리"
_COMMIT_COLUMN = r"(?i)(?:at|tested|verified)(?: at| commit)?|commit|sha|revision"
_HASH = r"(?P<hash>[0-9a-f]{7,40})(?![\w-]|\.\w)"
_COMMIT = (
    rf"(?:\b(?i:at|on|as of|for) |@ ?)(?:(?i:commit|head|sha|main|master)[ :@`*(]++)*+`?{_HASH}",
    rf"(?:^\W*+|\()(?i:commit) [`*]*+{_HASH}[`*]*+[:)]",
    rf"(?<![\w-]){_HASH}`? ?(?:時点|에서|기준|上)",
)
_CHANGED_SINCE = r"(?i)uncommitted|dirty|ing tree(?!.{,4}clean)|on top of|[\da-f]{7}\W*(?:\+|plus)"


def folder_beside(command: str, sentence: str) -> str | None:
    before, found, after = sentence.partition(command)
    if not found:
        return None
    # A folder at either end of a series of commands is that of them all.
    after = re.sub(rf"^`(?:{_JOINT}{_OTHER_COMMAND})++", "`", after[:1000])
    before = re.sub(rf"(?:{_OTHER_COMMAND}{_JOINT})++`$", "`", before[-300:])
    matches = [re.match(pattern, after) for pattern in _AFTER_COMMAND]
    matches += [re.search(pattern, before) for pattern in _BEFORE_COMMAND]
    return _first_folder(matches)


def folder_over(block: Block) -> str | None:
    """Return the folder that a row's column, a lead-in or a heading names."""
    cells = (cell for title, cell in block.cells.items() if re.fullmatch(_FOLDER_COLUMN, title))
    matches = [re.fullmatch(f"`?(?P<folder>{_PATH})`?", cell) for cell in cells]
    for label in (block.lead_in, block.heading[-300:]):
        matches += [re.search(pattern, label) for pattern in _OVER_A_LIST if label]
    return _first_folder(matches)


def names_before(command: str, sentence: str, label: str) -> str | None:
    """Return the words that lead up to ``command``, one of which may be the folder it ran in."""
    before = sentence.partition(command)[0][-200:] if command in sentence else ""
    clause = re.sub(_OTHER_COMMAND, " ", re.split("[;；]", before)[-1])
    near, over, own = (re.findall(_NAME, text.lower()) for text in (clause, label, command))
    # A command that names the part finds it from the root.
    return " ".join(name for name in dict.fromkeys(near[-6:] + over[:6]) if name not in own) or None


def commit_of(words: str, block: Block) -> str | None:
    cells = (cell for title, cell in block.cells.items() if re.fullmatch(_COMMIT_COLUMN, title))
    for text in (words, *(f"at commit {cell}" for cell in cells), block.lead_in):
        for pattern in _COMMIT if re.search(_HASH, text) else ():
            match = re.search(pattern, text)
            # A date or a word such as "defaced" is hexadecimal too.
            is_hash = match and re.search(r"(?i)commit|\d[a-f]|[a-f]\d", match[0])
            if match and is_hash and not re.search(_CHANGED_SINCE, text):
                return match["hash"]
    return None


def _first_folder(matches: list[re.Match[str] | None]) -> str | None:
    names = (match["folder"] for match in matches if match)
    folders = (name.rstrip("/") for name in names if not re.fullmatch(_NO_FOLDER, name))
    return next(filter(None, folders), None)
