"""Tell what kind of file a path is: source, a compiled program, or generated."""

import posixpath
import re
from contextlib import suppress
from pathlib import Path


def _suffixes(text: str) -> tuple[str, ...]:
    return tuple(f".{suffix}" for suffix in text.split())


WEB_OUTPUT = _suffixes("js mjs cjs css map d.ts d.mts d.cts")
WEB_SOURCE = _suffixes("js jsx mjs cjs ts tsx mts cts vue svelte astro coffee css scss sass less")
COMPILED_SOURCE = _suffixes(
    "c h cc cpp cxx hpp hh m mm cu pyx pxd f90 rs go zig swift java kt scala groovy cs fs vb hs ml"
)
SHELL_SOURCE = _suffixes("sh bash zsh bats")
SOURCE = (
    *WEB_SOURCE,
    *COMPILED_SOURCE,
    *SHELL_SOURCE,
    *_suffixes("py pyi rb php pl pm lua ex exs erl clj dart elm jl r R nim cr sol tf sql proto"),
)
_BINARY = _suffixes("so dylib dll pyd node a o exe class jar wasm")
_BINARY_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_DECLARATIONS = _suffixes("d.ts d.mts d.cts pyi")
_LARGEST_GENERATED = 256 * 1024
_COMMENT = r"(?m)^[ \t]*+(?:#(?!define)|//|--|/?\*|<!--).*"
_DOCSTRING = r'(?s)""".*?"""'
_GENERATORS_WORDS = (
    r"(?i)\b(?:auto-?generated|(?:automatically|machine)[ -]generated|generated automatically"
    r"|(?:code|file|was|is|been) generated)\b|@generated|^\W*generated\b"
    r"|\bdo not (?:edit|modify)\b.{0,30}\b(?:by hand|manually|directly|overwritten)"
)
_LITERAL = r"""\"[^"\n]*"|'[^'\n]*'|\bv?\d[\w.+-]*"""
_AROUND_A_VERSION = (
    r"(?i)\w*(?:version|commit|revision)\w*|export|default|module|exports|const|let|var|val|pub"
    r"|static|final|define|str|string|tuple|int|None|__all__"
)


def is_binary(path: Path) -> bool:
    """Whether ``path`` is a compiled program or library."""
    return path.name.endswith(_BINARY) or _start_of(path, 4) in _BINARY_STARTS


def is_small_generated(path: Path) -> bool:
    """Whether it has a generator's header, only declares types, or only assigns a version."""
    content = _start_of(path, _LARGEST_GENERATED + 1)
    if not content or len(content) > _LARGEST_GENERATED or b"\0" in content:
        return False
    text = content.decode(errors="replace")
    return path.name.endswith(_DECLARATIONS) or _has_header(text) or _is_version(path.name, text)


def is_version_file(path: Path) -> bool:
    is_named_so = re.fullmatch(r"(?i)_*version_*(?:\.\w+)?", path.name) is not None
    return is_named_so and is_small_generated(path)


def stem_of(name: str) -> str:
    """Return the name of a file without its folder and its suffix, counting ``.d.ts`` as one."""
    return re.sub(r"(?:\.d|\.min)?\.\w+(?:\.map)?$", "", posixpath.basename(name))


def _has_header(text: str) -> bool:
    head = "\n".join(text.splitlines()[:12])
    remarks = re.findall(_COMMENT, head) + re.findall(r'(?s)^""".*?(?:"""|$)', head)
    return any(re.search(_GENERATORS_WORDS, remark) for remark in remarks)


def _is_version(name: str, text: str) -> bool:
    code = re.sub(_COMMENT, "", re.sub(_DOCSTRING, "", text))
    code = re.sub(r"(?m)^package \w+$", "", code)
    if "version" not in f"{name} {code}".lower() or not re.search(r"\d", code) or len(code) > 500:
        return False
    words = re.findall(r"\w+", re.sub(_LITERAL, "", code))
    assigns = any("version" in word.lower() for word in words) or "version" in name.lower()
    return assigns and all(re.fullmatch(_AROUND_A_VERSION, word) for word in words)


def _start_of(path: Path, size: int) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(size)
    return b""
