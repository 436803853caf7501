"""Hide secrets in text before we show or store it."""

import re
from itertools import islice

MASK = "[masked]"

_MOST_REPEATED = 50
_SHORTEST_PIECE, _LONGEST_PIECE = 4, 200
_CUT = r"(?:\.{3}|…|\[\d+ chars\])"
_PREFIXES = r"sk-(?:ant|proj)-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|AKIA|AIza|eyJ"
# A colour's code, an escaped line end or a URL's escape may stand right before a token.
_TOKEN_START = r"(?:(?<![\w-])|(?<=[\d\[]m)|(?<=\\[nrt])|(?<=%[23][0-9A-F]))"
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
    r"(?:whsec|shpat|dop_v1)_[A-Za-z0-9+/]{24,}",
    r"(?:ya29\.|GOCSPX-|xapp-\d-|hvs\.)[\w.-]{20,}",
    r"SG\.[\w-]{16,}+\.[\w-]{16,}",
    # A test runner cuts the middle out of a long value.
    rf"(?:{_PREFIXES})[\w-]{{3,}}+{_CUT}[\w-]*",
    r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}",
)
_LABELS = ("password", "passwd", "secret", "token", "_key", "apikey", "-key")
# "pass" alone is mostly about tests, as in `--- PASS: TestTax` and `test_should_pass`.
_PASSWORD_NAMES = (
    r"(?<=[A-Z]_)(?:PASS|PWD|CREDENTIALS?)|(?i:passphrase|(?<=;)pwd|(?<=[\"'])(?:pass|pwd)(?=[\"'])"
    r"|\b(?:db|database|smtp|mail|admin|root|user|redis|mysql|pg|ftp)[_.-]?(?:pass|pwd))"
)
_HEADER_IS = r"""["']?\]? ?[:=,]>? ?b?["']?"""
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
            *("whsec_", "shpat_", "dop_v1_", "ya29.", "gocspx-", "xapp-", "hvs.", "sg."),
        ),
        rf"(?a){_TOKEN_START}(?P<secret>{'|'.join(_TOKENS)})",
    ),
    (("://",), r"://[^\s:/@]{0,100}:(?P<secret>[^\s/@$<{]{1,200})@"),
    (("bearer ",), r"(?ai)bearer +(?P<secret>(?=[\w.~+/-]{0,60}\d)[\w.~+/-]{16,}=*)"),
    (
        ("authorization",),
        rf"(?ai)authorization{_HEADER_IS}(?:basic|bearer|token|digest|negotiate|api-?key) +"
        r"(?P<secret>(?!(?-i:[a-z]+|[A-Z_]+)(?![\w.~+/=-]))[\w.~+/-]{6,}=*)",
    ),
    (
        ("cookie",),
        rf"(?ai)cookie{_HEADER_IS}(?=[^\n'\"]{{0,400}}=[\w%.+/-]{{8}})"
        r"(?P<secret>[\w.-]+=[^\s'\"`;]*(?:; ?[\w.-]+=[^\s'\"`;]*)*)",
    ),
    (
        ("sig=", "signature=", "accountkey=", "sessionid=", "sessid="),
        r"(?ai)\b(?:sig|signature|accountkey|j?sessionid|phpsessid)="
        r"(?P<secret>(?=[a-z%+/_-]{0,60}\d)[\w%+/-]{16,}=*)",
    ),
    (("hooks.slack.com",), r"(?a)hooks\.slack\.com/services/(?P<secret>[\w/]{20,})"),
    (
        _LABELS,
        r"(?i)(?P<label>passw(?:or)?d|secret|token|(?:api|access|secret|private)[_-]?key)"
        rf"""(?:["'*`]{{0,2}} {{0,3}}[:=][ *]{{0,4}}["'`]?){_VALUE}""",
    ),
    (
        ("pass", "pwd", "credential"),
        rf"(?P<label>{_PASSWORD_NAMES})"
        rf"""["']? {{0,3}}[:=] {{0,3}}["']?(?!=){_IS_REAL}{_VALUE}""",
    ),
    (
        ("--password ", "--token ", "--api-key "),
        rf"""--(?P<label>password|token|api-key) ["']?(?!-)(?=\S{{0,60}}\d){_VALUE}""",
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


def mask(text: str, *, beside: str = "") -> str:
    """Return ``text`` with each secret replaced by `MASK`. Line numbers stay as they were.

    A secret that is recognised once, here or in ``beside``, is also hidden where it stands bare
    or cut short, as in a failed assertion.
    """
    secrets: list[str] = []
    _mask_by_pattern(beside, secrets)
    text = _mask_by_pattern(text, secrets)
    distinctive = (secret for secret in dict.fromkeys(secrets) if _is_distinctive(secret))
    for secret in islice(distinctive, _MOST_REPEATED):
        text = _mask_pieces(text.replace(secret, MASK), secret)
    return text


def holds_secret(text: str) -> bool:
    return mask(text) != text


def _mask_by_pattern(text: str, found: list[str]) -> str:
    """Mask what the patterns recognise, and add it to ``found``."""

    def hide(match: re.Match[str]) -> str:
        secret = match["secret"]
        label = match.groupdict().get("label")
        if label and not _could_be_secret(label, secret):
            return match[0]
        found.append(secret)
        start, end = (offset - match.start() for offset in match.span("secret"))
        return match[0][:start] + MASK + "\n" * secret.count("\n") + match[0][end:]

    lowered = text.lower()
    for cues, pattern in _PATTERNS:
        if any(cue in lowered for cue in cues):
            text = re.sub(pattern, hide, text)
    return text


def _is_distinctive(secret: str) -> bool:
    """Say whether a secret is unusual enough to mask wherever it appears.

    A password such as ``postgres`` is an ordinary word elsewhere in the text.
    """
    return len(secret) >= 8 and "\n" not in secret and not re.fullmatch(r"[A-Z]?[a-z_ -]+", secret)


def _mask_pieces(text: str, secret: str) -> str:
    """Hide the beginning of ``secret`` before each cut in the text, and its end after one."""
    parts = re.split(f"({_CUT})", text)
    sizes = range(min(len(secret), _LONGEST_PIECE), _SHORTEST_PIECE - 1, -1)
    head, tail = secret[:_SHORTEST_PIECE], secret[-_SHORTEST_PIECE:]
    for cut in range(1, len(parts), 2):
        before, after = parts[cut - 1], parts[cut + 1]
        if head in before and (size := next((n for n in sizes if before.endswith(secret[:n])), 0)):
            parts[cut - 1] = before[:-size] + MASK
        if tail in after and (size := next((n for n in sizes if after.startswith(secret[-n:])), 0)):
            parts[cut + 1] = MASK + after[size:]
    return "".join(parts)


def _could_be_secret(label: str, value: str) -> bool:
    """Tell ``token: 9f8e7d6c5b4a`` from ``token: required`` and ``token = os.environ[...]``."""
    if not value.isascii() or value[0] in "$<{[%/~*" or re.match(r"[\w.]+[(\[]", value):
        return False
    if re.fullmatch(r"[A-Za-z_]+(\.[A-Za-z_]+)+|[A-Z]+(_[A-Z]+)+", value):
        return False
    is_word = re.fullmatch(r"[A-Z]?[a-z_ -]+\.?", value) is not None
    if label.lower().endswith(("password", "passwd", "pass", "pwd", "passphrase")):
        return not is_word or len(value) >= 12
    return len(value) >= 8 and not value.isdigit() and (not is_word or len(value) >= 24)
