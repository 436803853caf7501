"""The languages whose syntax we read. Each module holds all that we know of one."""

from verify.proof.languages import go, javascript, python, rust

LANGUAGES = (
    python.LANGUAGE,
    javascript.JAVASCRIPT,
    javascript.TYPESCRIPT,
    go.LANGUAGE,
    rust.LANGUAGE,
)
