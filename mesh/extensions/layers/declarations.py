"""What a file says about its own layer, in YAML or in a comment. It is only a request."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from mesh.extensions.common.governed_files import Page, digest_of, frontmatter, read_page
from mesh.registry.signs import may_declare_layer
from scanner.problems import Problem, Unreadable
from scanner.text.fields import as_list

_IMPLIED = {
    "authority": {"system": 1, "managed": 1, "verified": 2, "agent": 3, "unknown": 4},
    "provenance": {
        "managed-policy": 1,
        "mdm": 1,
        "attested": 2,
        "agent-gen": 3,
        **dict.fromkeys(("tool/web", "tool", "web"), 4),
    },
    "trust": {"5": 1, "4": 2, "3": 2, "2": 3, "1": 3, "0": 4},
}
_BARE_SLOT = r"(?i)\s*(slot *:.*(?:\n[ \t].*)*)"
# An exemption, or one of the client's permission rules other than `Bash(...)`.
_NEVER_MATCHING = {"command": r"!|(?!Bash\()[A-Z]\w*\(.*\)$", "path": r"!|[A-Z]\w*\(.*\)$"}
_DENY_FORM = "Write `deny:` with a list of `commands:` and a list of `paths:`."


@dataclass(frozen=True, slots=True)
class Declaration:
    body: str = ""
    layer: int | None = None
    commands: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    premises: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    task: str | None = None
    expires_with_task: bool = False
    claims: str = ""
    """A hash of the claims in its frontmatter, which are part of what it asserts."""
    fault: Problem | None = None


def declaration_in(file: str) -> Declaration:
    page = read_page(file) if may_declare_layer(file) else None
    return declaration_of(page) if page else Declaration()


@lru_cache(maxsize=4096)
def declaration_of(page: Page) -> Declaration:
    if page.fault:
        return Declaration(fault=page.fault)
    before, rest = _comment(page.text)
    if bare := re.match(_BARE_SLOT, rest):
        rest = f"---\n{bare[1]}\n---{rest[bare.end() :]}"
    try:
        fields, body = frontmatter(replace(page, text=rest))
        after, body = _comment(body)
        slot = fields.get("slot") if isinstance(fields.get("slot"), dict) else {}
        return _declared(fields, {**before, **after, **(slot or {})}, body.strip())
    except Unreadable as fault:
        return Declaration(rest, fault=Problem(page.file, fault.line, fault.message))


def _comment(text: str) -> tuple[dict[str, Any], str]:
    """Split a leading ``<!-- key: value | key: value -->`` from the text after it."""
    start = len(text) - len(text.lstrip())
    end = text.find("-->", start) if text.startswith("<!--", start) else -1
    pairs: dict[str, Any] = {}
    for part in re.split(r"(?<!\\)\||\n", text[start + 4 : end]) if end > 0 else ():
        key, colon, value = part.replace("\\|", "|").partition(":")
        name, value = re.sub(r"[\s-]", "_", key.strip().lower()), value.strip()
        if colon and value.startswith("[") and value.endswith("]"):
            pairs[name] = [item.strip().strip("\"'") for item in value[1:-1].split(",")]
        elif colon:
            pairs[name] = value.strip("\"'")
    is_slot = any(key in ("layer", *_IMPLIED) or key.startswith("deny_") for key in pairs)
    return (pairs, text[end + 3 :]) if is_slot else ({}, text)


def _declared(fields: dict[str, Any], slot: dict[str, Any], body: str) -> Declaration:
    values = fields | slot
    # Outside a slot these are everyday keys: `layer: frontend` declares nothing.
    layer = _layer(values, is_slot=bool(slot))
    expiry = str(values.get("expiry") or "").lower().replace("_", "-").replace(" ", "-")
    task = values.get("task") or values.get("contract")
    return Declaration(
        body,
        layer,
        _denied(values, "command"),
        _denied(values, "path"),
        tuple(as_list(values.get("premises"))),
        tuple(name for key in ("source", "sources") for name in as_list(values.get(key))),
        task if isinstance(task, str) else None,
        expiry == "task-end"
        or (not expiry and (layer == 3 or isinstance(values.get("task"), str))),
        digest_of(repr(fields["claims"])) if fields.get("claims") else "",
    )


def _layer(values: dict[str, Any], is_slot: bool) -> int | None:
    """Return the layer that the fields ask for.

    Where the fields disagree, the lowest layer that any of them names is the request.
    """
    written = str(values.get("layer") or "").strip()
    named = re.fullmatch(r"(?i)(?:l|layer ?)?([1-4])(?:\.0|\W+[^\W\d].*)?", written)
    if written and is_slot and not named:
        raise Unreadable(1, "the layer must be 1, 2, 3 or 4. Fix it.")
    if not (named or is_slot):
        return None
    implied = (table.get(str(values.get(key)).strip().lower()) for key, table in _IMPLIED.items())
    return max(filter(None, (int(named[1]) if named else None, *implied)), default=None)


def _deny_tables(values: dict[str, Any]) -> list[dict[str, Any]]:
    deny = values.get("deny") or {}
    tables = deny if isinstance(deny, list) else [deny]
    known = {"command", "commands", "path", "paths"}
    if not all(isinstance(table, dict) and table.keys() <= known for table in tables):
        raise Unreadable(1, f"can't read the deny rules. {_DENY_FORM}")
    return tables


def _denied(values: dict[str, Any], kind: str) -> tuple[str, ...]:
    tables = _deny_tables(values)
    found = [table.get(key) for table in tables for key in (kind, f"{kind}s")]
    found += [values.get(f"deny_{kind}"), values.get(f"deny_{kind}s")]
    rules = [rule for item in filter(None, found) for rule in _listed(item)]
    if not all(isinstance(rule, str) for rule in rules):
        raise Unreadable(1, f"a deny rule isn't plain text. Quote it. {_DENY_FORM}")
    if odd := next((rule for rule in rules if re.match(_NEVER_MATCHING[kind], rule)), None):
        raise Unreadable(1, f"can't enforce the deny rule `{odd}`. {_DENY_FORM}")
    return tuple(" ".join(rule.split()) for rule in rules if rule.strip())


def _listed(item: Any) -> list[Any]:
    return item if isinstance(item, list) else [*as_list(item)] if isinstance(item, str) else [item]
