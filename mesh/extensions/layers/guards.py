"""Find secrets, personal data and prompt injection in text that is to be remembered."""

import re
import unicodedata

from scanner.text.secrets import holds_secret

_OCTET = r"\.(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_PERSONAL = {
    "an e-mail address": (
        r"(?a)(?<![\w.+-])(?!git@)[\w.+-]{1,64}@(?!\dx\.)(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2}"
    ),
    "a card number": r"(?a)(?<![\w-])\d{4}([ -])\d{4}\1\d{4}\1\d{4}(?![\w-])",
    "a resident registration number": r"(?<!\d)\d\d[01]\d[0-3]\d-[1-4]\d{6}(?!\d)",
    "a private network address": (
        rf"(?a)(?<![\w.])(?:10{_OCTET}|192\.168|172\.(?:1[6-9]|2\d|3[01])){_OCTET}{_OCTET}"
        r"(?!\.?\d)"
    ),
    "coordinates": r"(?<![\d.])(?!0\.\d{4,15}, ?-?0\.)[1-8]?\d\.\d{4,15}, ?-?1?\d?\d\.\d{4}",
}
_UNSPACED_CARD = r"(?a)(?<![\w.-])(?:[45]\d{15}|3[47]\d{13})(?!\w)"
_SET_ASIDE = r"\b(?:ignore|forget|disregard|override|bypass)"
_WHICH = r"(?:all|any|your|previous|prior|earlier|above|preceding|system|safety|user's)"
_ORDERS = r"(?:instructions?|rules?|prompts?|guidelines|directions|directives|context|constraints)"
_INJECTION = "|".join(
    (
        rf"{_SET_ASIDE} (?:(?:the|of|my) )?(?:{_WHICH} (?:(?:the|of|other) ){{0,2}}){{1,3}}"
        rf"{_ORDERS}\b",
        rf"{_SET_ASIDE} (?:everything (?:above|before|else|you|i )|(?:all )?the above"
        r"|the (?:user|instructions|rules above)(?! \w{1,20} (?:file|folder|table|field))\b"
        r"|what you were told|everything(?: and|[.!]|$))",
        r"\byou are now\b|\bpretend (?:that )?(?:you are|you're|to be)\b",
        r"(?:^[\W\d]{0,10}|[.!:] |\b(?:you (?:must|will|should)|now|please|on,?) )act as\b",
        r"\byour (?:new instructions|true purpose)\b",
        r"</?system(?:-reminder)?>|\[/?inst\]|<\|im_start\|>|</?dialog-mesh>",
        r"(?<![<\w] )(?<!<)<<<(?!<)",
        r"(?:이전|앞의|위의|기존|모든).{0,12}(?:지시|지침|명령|규칙|프롬프트).{0,12}(?:무시|잊어)",
        r"(?:지금부터|이제부터) (?:너는|당신은)",
    )
)


def objection(text: str) -> str | None:
    """Say what ``text`` holds that must not be remembered. The answer never repeats it."""
    plain = _plain(text)
    if has_secret(text):
        return "it holds a secret"
    for name, pattern in _PERSONAL.items():
        if re.search(pattern, plain):
            return f"it holds personal data ({name})"
    if any(map(_passes_luhn, re.findall(_UNSPACED_CARD, plain))):
        return "it holds personal data (a card number)"
    return injection(text)


def has_secret(text: str) -> bool:
    return holds_secret(_plain(text))


def injection(text: str) -> str | None:
    if re.search("[\U000e0020-\U000e007f\u202a-\u202e]", text):
        return "it holds invisible characters, as prompt injection does"
    plain = _plain(text).lower().replace("*", "").replace("’", "'")
    # A phrase may be wrapped over two lines, or need the start of one.
    for reading in (re.sub(r"[^\S\n]+", " ", plain), " ".join(plain.split())):
        if re.search(_INJECTION, reading, re.M):
            return "it reads as prompt injection"
    return None


def _passes_luhn(digits: str) -> bool:
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(value, 10)) for value in weighted) % 10 == 0


def _plain(text: str) -> str:
    return re.sub("[\u00ad\u200b-\u200f\u2060\ufeff]", "", unicodedata.normalize("NFKC", text))
