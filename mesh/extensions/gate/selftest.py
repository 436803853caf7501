"""MICA's self-test, PCT-001 to PCT-012. Any FAIL makes a package incomplete."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from mesh.agents.json_paths import dig
from mesh.extensions.gate.packages import Package, count_at, text_at
from scanner.text.fields import as_list, is_true

Outcome = tuple[str, str]

_MODES = {
    "memory_injection": (),
    "protocol_evolution": ("lessons",),
    "memory_first": ("sessions", "observations", "memories", "slots"),
}
_PATTERNS = (
    *("readme_protocol", "hook_trigger", "agent_yaml_bootstrap"),
    *("global_skill", "workspace_directive", "explicit"),
)


@dataclass(frozen=True, slots=True)
class Check:
    id: str
    result: str
    """PASS, INFO, WARN or FAIL."""
    message: str


def self_test(package: Package, today: date) -> list[Check]:
    checks: list[Check] = []
    for number, test in _tests(package):
        checks.append(Check(f"PCT-{number:03}", *test(package)))
    if package.manifest and not package.manifest_fault:
        checks.append(Check("PCT-012", *_age(package, today)))
    failed = ", ".join(check.id for check in checks if check.result == "FAIL")
    summary = ("FAIL", f"failed: {failed}") if failed else ("PASS", "no check failed")
    return [*checks, Check("PCT-009", *summary)]


def _tests(package: Package) -> list[tuple[int, Callable[[Package], Outcome]]]:
    if not package.manifest:
        return [(1, _presence), (3, _files)] if package.exists else [(1, _presence)]
    if package.manifest_fault:
        return [(1, _presence), (2, _form)]
    first = (_presence, _form, _files, _suitability, _spec, _agreement, _pattern, _hook)
    return [*enumerate(first, 1), (10, _bindings), (11, _lessons)]


def _presence(package: Package) -> Outcome:
    if package.manifest:
        return "PASS", "mica.yaml present"
    if package.exists:
        return "WARN", f"no mica.yaml, only the archive {package.layers[0].path}"
    return "FAIL", "no mica.yaml in the root or in memory/. `mesh gate init` writes one."


def _form(package: Package) -> Outcome:
    if package.manifest_fault:
        return "FAIL", str(package.manifest_fault)
    mode = text_at(package.fields, "mode")
    missing = [key for key in ("mica_spec", "mode") if not text_at(package.fields, key)]
    missing += [] if package.layers else ["layers"]
    if missing:
        return "FAIL", f"{package.manifest} lacks {', '.join(missing)}. Add what is missing."
    if absent := _absent_roles(package, ("archive", "playbook")):
        return "FAIL", f"{package.manifest} names no {absent} layer. Add it under `layers`."
    if mode.lower() not in _MODES:
        return "FAIL", f'the mode "{mode}" is unknown. Use one of: {", ".join(_MODES)}.'
    return "PASS", "mica.yaml has its keys, an archive and a playbook"


def _files(package: Package) -> Outcome:
    required = (layer for layer in package.layers if layer.required)
    missing = [f"{x.path or 'no path'} ({x.name})" for x in required if not package.locate(x.path)]
    if missing:
        return "FAIL", f"not in the project: {', '.join(missing)}. Restore it or fix its path."
    if package.archive_fault:
        return "FAIL", str(package.archive_fault)
    return "PASS", "every required layer exists"


def _suitability(package: Package) -> Outcome:
    mode = text_at(package.fields, "mode").lower()
    if mode not in _MODES:
        return "INFO", "no known mode to compare the layers with"
    if absent := _absent_roles(package, ("archive", "playbook", *_MODES[mode])):
        return "FAIL", f"the mode {mode} needs a {absent} layer. Add it under `layers`."
    return "PASS", f"the layers suit {mode}"


def _spec(package: Package) -> Outcome:
    return "INFO", f"the archive's mica_spec is {text_at(package.archive, 'mica_spec') or 'absent'}"


def _agreement(package: Package) -> Outcome:
    declared, archived = (text_at(part, "mica_spec") for part in (package.fields, package.archive))
    if not (declared and archived):
        return "INFO", "only one file or neither gives a mica_spec"
    if declared != archived:
        return "WARN", f"mica_spec is {declared} in mica.yaml and {archived} in the archive"
    if not re.fullmatch(r"0\.2\.[4-9]", declared):
        return "INFO" if declared == "0.1.9" else "WARN", f"{declared} is outside 0.2.4 to 0.2.9"
    return "PASS", f"both files give mica_spec {declared}"


def _pattern(package: Package) -> Outcome:
    if package.pattern and package.pattern not in _PATTERNS:
        known = ", ".join(_PATTERNS)
        return "FAIL", f'the primary_pattern "{package.pattern}" is unknown. Use one of: {known}.'
    agent, operator = map(package.surfaces, ("agent_context_surfaces", "operator_only_surfaces"))
    if both := ", ".join(sorted(agent & operator)):
        return "FAIL", f"{both} is both an agent's and an operator-only surface. Keep one."
    names = {name for layer in package.layers for name in (layer.name.lower(), layer.role)}
    if unknown := ", ".join(sorted((agent | operator | _profiled(package)) - names)):
        return "FAIL", f"the surface {unknown} is no layer. Add it under `layers`."
    if not package.pattern:
        return "INFO", "no primary_pattern, so readme_protocol applies"
    return "PASS", f"the primary_pattern is {package.pattern}"


def _hook(package: Package) -> Outcome:
    script = text_at(package.fields, "invocation_protocol", "hook_script")
    if package.pattern == "hook_trigger":
        if package.locate(script):
            return "PASS", f"the hook_script {script} exists"
        return "FAIL", f'hook_trigger needs a hook_script, and "{script}" is no file. Name one.'
    if any(layer.loading_hint == "hook" for layer in package.layers):
        return "WARN", "a layer is loaded by hook, but the primary_pattern isn't hook_trigger"
    return "INFO", "no hook is used"


def _bindings(package: Package) -> Outcome:
    critical = package.invariants("critical")
    unbound = [one.id for one in critical if not text_at(one.binding, "origin_episode")]
    if not unbound:
        return "PASS", "every critical invariant names its origin"
    message = f"{len(unbound)} critical without binding.origin_episode: {', '.join(unbound)}"
    if is_true(dig(package.fields, "di_policy", "critical_binding_required")):
        return "FAIL", f"{message}. Add it, as critical_binding_required asks."
    return "WARN", message


def _lessons(package: Package) -> Outcome:
    named = (text_at(one.binding, "lesson_ref") for one in package.invariants("critical"))
    paths = [path for reference in named if (path := reference.partition("#")[0])]
    if missing := [path for path in paths if not package.locate(path)]:
        return "WARN", f"a lesson_ref leads nowhere: {', '.join(missing)}"
    return ("PASS", "every lesson_ref exists") if paths else ("INFO", "no lesson_ref is given")


def _age(package: Package, today: date) -> Outcome:
    most = count_at(package.fields, "di_policy", "max_archive_age_days")
    written = text_at(package.archive, "operation_meta", "last_updated")
    if most is None:
        return "INFO", "no max_archive_age_days is set"
    try:
        days = (today - date.fromisoformat(written[:10])).days
    except ValueError:
        return "WARN", f'can\'t read last_updated "{written}". Write it like 2027-01-08.'
    return "WARN" if days > most else "PASS", f"the archive is {days} days old; {most} are allowed"


def _absent_roles(package: Package, roles: tuple[str, ...]) -> str:
    present = {layer.role for layer in package.layers}
    return " or ".join(role for role in roles if role not in present)


def _profiled(package: Package) -> set[str]:
    profiles = dig(package.fields, "invocation_protocol", "profiles")
    each = profiles.values() if isinstance(profiles, dict) else ()
    return {name.lower() for profile in each for name in as_list(dig(profile, "surfaces"))}
