"""Read the folder and the commit that a note names as where a check ran."""

import re

_PATH = r"[\w.@~/-]{1,200}"
_QUOTED = rf"`(?P<folder>{_PATH})`"
_UNQUOTED = rf"(?P<folder>(?a:{_PATH}))(?<!\.)"
_KIND_OF_FOLDER = r"(?: (?:folder|dir|directory|package|workspace))"
_IN = r"(?:(?:run|ran) )?(?:in|inside|from|under|within|cwd[:=]?|dir:) ?(?:the )?"
_NOT_A_FOLDER_AFTER_ALL = r"(?! (?:mode|branch|env|container|worktree|image|profile))"
_JOINT = r"(?:,? and |, | [+&] )"
_OTHER_COMMAND = r"`[^` ]++ [^`]++`"
_LATER_COMMANDS = rf"^`(?:{_JOINT}{_OTHER_COMMAND})++"
_EARLIER_COMMANDS = rf"(?:{_OTHER_COMMAND}{_JOINT})++`$"
_AFTER_COMMAND = (
    rf"[`* ]*+[(,]? ?{_IN}{_QUOTED}{_NOT_A_FOLDER_AFTER_ALL}",
    rf"[`* ]*+[(,]? ?{_IN}{_UNQUOTED}{_KIND_OF_FOLDER}?(?= ?(?:$|[:,;.)(→—–]|- |pass|is |succ))",
    rf"[`* ]*+[:—–→-]? ?(?:pass\w*|is \w+|green|clean|succeed\w*) {_IN}{_QUOTED}"
    rf"{_NOT_A_FOLDER_AFTER_ALL}",
    r"[`* ]*+[(（]`?(?P<folder>[\w.-]++(?:/[\w.-]++)*+/)`?[)）]",
)
_BEFORE_COMMAND = (
    rf"(?:^|\W)(?i:{_IN}){_QUOTED}{_KIND_OF_FOLDER}?[*,:]*+ (?:(?:I |we )?ran )?[`*]*+$",
    rf"^\W*+(?i:{_IN}){_UNQUOTED}{_KIND_OF_FOLDER}?[*,:]++ (?:(?:I |we )?ran )?[`*]*+$",
    rf"^[|* ]*+{_QUOTED}[* ]*+[:：—–][* ]*+`?$",
    r"(?:^|[ (`*])(?P<folder>[\w.-]++(?:/[\w.-]++)*+/)[`*) ]*+[:：—–|][* ]*+`?$",
    rf"{_QUOTED} ?(?:目[录錄])?(?:[下中里裡]|で|에서) ?(?:[执執运運]行|跑)?[:：]? ?`?$",
)
# "Changes in `src/`" names no place to run anything.
_OF_RUNS = r"(?:^\W*+|(?i:\b(?:ran|run|verif\w+|validat\w+|checks?|commands|pass\w*|green))\W++)"
_OVER_A_LIST = (
    rf"{_OF_RUNS}(?i:{_IN}){_QUOTED}{_KIND_OF_FOLDER}?(?:[,)]? [\w ]{{1,20}})?\W*+$",
    rf"{_OF_RUNS}(?i:{_IN})(?=\S*/){_UNQUOTED}\W*+$",
    r"(?:^\W*?|\()`?(?P<folder>\w[\w.-]*+(?:/[\w.-]++)*+/)`?\W*+$",
)
_NO_FOLDER = (
    r"(?i)ci|main|master|develop|head|isolation|parallel|series|sequence|full"
    r"|total|docker|wsl|place"
    r"|production|staging|sandbox|scratch|root|repo|repository|project|terminal|background|shell"
    r"|powershell|bash|venv|\.venv|worktree|container|general|progress|here|there|it|time|windows"
    r"|linux|macos|\./?|[\d.]+m?s?|(?:origin|feat|feature|fix|codex|claude)/.*|.*\w\.[a-z]{1,4}"
)
_FOLDER_COLUMN = (
    r"(?i)folder|dir|directory|cwd|workdir|working dir\w*|目[录錄]|ディレクトリ|디렉[터토]리"
)
_COMMIT_COLUMN = r"(?i)(?:at|tested|verified)(?: at| commit)?|commit|sha|revision"
_HASH = r"(?P<hash>[0-9a-f]{7,40})(?![\w-]|\.\w)"
_COMMIT = (
    r"(?:\b(?i:at|on|as of|for) |@ ?)(?:(?i:commit|head|sha|rev|main"
    rf"|master)[ :@`*(]++)*+[`*]*+{_HASH}",
    rf"(?:^\W*+|\()(?i:commit) [`*]*+{_HASH}[`*]*+[:)]",
    rf"(?<![\w-]){_HASH}`? ?(?:時点|에서|기준|上)",
)
_CHANGED_SINCE = (
    r"(?i)uncommitted|dirty|working tree(?! is clean| clean)|on top of|[0-9a-f]{7}`? ?(?:\+|plus)"
)


def folder_beside(command: str, sentence: str) -> str | None:
    before, found, after = sentence.partition(command)
    if not found:
        return None
    # A folder at either end of a series of commands is that of them all.
    after = re.sub(_LATER_COMMANDS, "`", after[:1000])
    before = re.sub(_EARLIER_COMMANDS, "`", before[-300:])
    matches = [re.match(pattern, after) for pattern in _AFTER_COMMAND]
    matches += [re.search(pattern, before) for pattern in _BEFORE_COMMAND]
    return _first_folder(matches)


def folder_over(label: str) -> str | None:
    """The folder that a heading or lead-in names for all that follows it."""
    return _first_folder([re.search(pattern, label[-300:]) for pattern in _OVER_A_LIST])


def folder_in_row(cells: dict[str, str]) -> str | None:
    named = (cell for column, cell in cells.items() if re.fullmatch(_FOLDER_COLUMN, column))
    return _first_folder([re.fullmatch(f"`?(?P<folder>{_PATH})`?", cell) for cell in named])


def commit_in(words: str) -> str | None:
    for pattern in _COMMIT:
        for match in re.finditer(pattern, words):
            # A date or a word such as "defaced" is hexadecimal too.
            is_hash = "commit" in match[0].lower() or re.search(r"\d[a-f]|[a-f]\d", match["hash"])
            if is_hash and not re.search(_CHANGED_SINCE, words):
                return match["hash"]
    return None


def commit_in_row(cells: dict[str, str]) -> str | None:
    named = (cell for column, cell in cells.items() if re.fullmatch(_COMMIT_COLUMN, column))
    return next((match["hash"] for c in named if (match := re.fullmatch(f"`?{_HASH}`?", c))), None)


def _first_folder(matches: list[re.Match[str] | None]) -> str | None:
    names = (match["folder"] for match in matches if match)
    folders = (name.rstrip("/") for name in names if not re.fullmatch(_NO_FOLDER, name))
    return next(filter(None, folders), None)
