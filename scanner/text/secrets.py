"""Hide secrets in text before we show or store it."""

import re

MASK = "[masked]"

_TOKENS = (
    r"sk-(?=[\w-]{0,60}\d)[A-Za-z0-9][\w-]{19,}",
    r"sk-[A-Za-z0-9]{20,}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    r"gh[pousr]_[A-Za-z0-9]{20,}",
    r"github_pat_\w{20,}",
    r"glpat-[\w-]{20,}",
    r"xox[abeprs]-[A-Za-z0-9-]{10,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"AIza[\w-]{35}",
    r"(?:hf|npm)_[A-Za-z0-9]{30,}",
    r"pypi-AgE[\w-]{20,}",
    r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}",
)
_LABELS = ("password", "passwd", "secret", "token", "_key", "apikey", "-key")
_VALUE = r"""(?P<secret>(?<=")[^"\n]{4,200}(?=")|(?<=')[^'\n]{4,200}(?=')|[^\s"'`,;)]{4,})"""
_REST = r"""[^\s"'`,;)]*+"""
# A count, or a word that stands in for a secret in a test.
_IS_REAL = r"(?!(?:\d{1,7}|(?i:test(?:ing)?|dummy|fake|dev|example|none|true|false|x+))(?![\w-]))"

# Each pattern runs only on text that holds one of its cues: most notes then cost a few `in`s.
_PATTERNS: tuple[tuple[tuple[str, ...], str], ...] = (
    (
        ("private key",),
        r"(?s)(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:[^-]|-(?!----))*+(?:-----END [A-Z ]{0,50}-----)?)",
    ),
    (
        (
            *("sk-", "k_live", "k_test", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
            *("glpat-", "xox", "akia", "asia", "aiza", "hf_", "npm_", "pypi-", "eyj"),
        ),
        rf"(?a)(?<![\w-])(?P<secret>{'|'.join(_TOKENS)})",
    ),
    (("://",), r"://[^\s:/@]{0,100}:(?P<secret>[^\s/@$<{]{1,200})@"),
    (("bearer ",), r"(?ai)bearer +(?P<secret>(?=[\w.~+/-]{0,60}\d)[\w.~+/-]{16,}=*)"),
    (("hooks.slack.com",), r"(?a)hooks\.slack\.com/services/(?P<secret>[\w/]{20,})"),
    (
        _LABELS,
        r"(?i)(?P<label>passw(?:or)?d|secret|token|(?:api|access|secret|private)[_-]?key)"
        rf"""(?:["'*`]{{0,2}} {{0,3}}[:=][ *]{{0,4}}["'`]?){_VALUE}""",
    ),
    (
        ("secret=", "token=", "password=", "key="),
        r"""(?:SECRET|TOKEN|(?i:password)|(?:API|ACCESS|PRIVATE|SECRET)_?KEY)=["']?"""
        rf"(?P<secret>{_IS_REAL}(?![\w.]+[(\[])\w{_REST})",
    ),
    (
        ("key=",),
        rf"""KEY=["']?(?P<secret>(?=[A-Za-z+/]{{0,40}}\d)[A-Za-z0-9+/]{{16}}{_REST})""",
    ),
    (
        ("password",),
        r"""(?i:password)(?: is|:) {0,3}["'`]?(?!\d{1,3}\b)"""
        rf"(?P<secret>[A-Za-z]{{0,30}}\d{_REST})",
    ),
    (
        ("비밀번호", "암호"),
        r"(?a)(?:비밀번호|암호)[는은]? ?[:=]? ?(?P<secret>[A-Za-z!@#]{1,30}\d[\w!@#]*+)",
    ),
)


def mask(text: str) -> str:
    """Return ``text`` with each secret replaced by `MASK`. Line numbers stay as they were."""
    lowered = text.lower()
    for cues, pattern in _PATTERNS:
        if any(cue in lowered for cue in cues):
            text = re.sub(pattern, _hide, text)
    return text


def holds_secret(text: str) -> bool:
    return mask(text) != text


def _hide(match: re.Match[str]) -> str:
    secret = match["secret"]
    label = match.groupdict().get("label")
    if label and not _could_be_secret(label, secret):
        return match[0]
    start, end = (offset - match.start() for offset in match.span("secret"))
    return match[0][:start] + MASK + "\n" * secret.count("\n") + match[0][end:]


def _could_be_secret(label: str, value: str) -> bool:
    """Tell ``token: 9f8e7d6c5b4a`` from ``token: required`` and ``token = os.environ[...]``."""
    if not value.isascii() or value[0] in "$<{[%/~*" or re.match(r"[\w.]+[(\[]", value):
        return False
    if re.fullmatch(r"[A-Za-z_]+(\.[A-Za-z_]+)+|[A-Z]+(_[A-Z]+)+", value):
        return False
    is_word = re.fullmatch(r"[A-Z]?[a-z_ -]+\.?", value) is not None
    if label.lower().startswith("passw"):
        return not is_word or len(value) >= 12
    return len(value) >= 8 and not value.isdigit() and (not is_word or len(value) >= 24)
