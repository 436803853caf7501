"""The session gate: finding a package, testing it, and what a session may then do."""

import json
import shutil

import pytest

from mesh.client import mesh_tools
from tests.extensions.layers.conftest import configure

ARCHIVE, PLAYBOOK = "memory/mica_archive.json", "memory/mica_playbook.md"
PROFILE = """\
  classes:
    - {id: DRF-1, label: playbook_divergence, action: %s}
    - {id: DRF-2, label: invariant_change, action: block_session}
"""


@pytest.fixture
def shop(shop):
    assert shop.mesh("gate", "init").exit_code == 0
    return shop


def edit(shop, name, old, new):
    text = (shop.root / name).read_text()
    assert old in text
    shop.write(name, text.replace(old, new))


def append(shop, name, text):
    shop.write(name, (shop.root / name).read_text() + text)


def report(shop):
    return shop.mesh("gate", "--format", "json").json["session_report"]


def summary(shop):
    found = report(shop)
    parts = (found["load_state"]["state"], found["self_test"]["pct"])
    return *parts, found["drift_status"]["status"], found["gate"]


def test_the_starter_package_passes_and_is_never_overwritten(shop):
    result = shop.mesh("gate")

    assert summary(shop) == ("INVOCATION_MODE", "CLOSED", "NO_DRIFT", "PASS")
    assert (result.exit_code, "WARN" in result.stdout) == (0, False)
    assert shop.mesh("gate", "init").exit_code == 2


def test_the_packet_has_micas_keys(shop):
    packet = shop.mesh("gate", shop.root, "--mode", "forced", "--format", "json").json

    keys = "mode project_root entry_strategy read_targets session_report directive"
    assert list(packet) == keys.split()
    assert (packet["entry_strategy"], packet["project_root"]) == ("forced", str(shop.root))
    targets = [(target["name"], target["path"]) for target in packet["read_targets"]]
    names = {"readme": "README.md", "mica_yaml": "mica.yaml", "archive": ARCHIVE}
    assert targets[:3] == [(name, str(shop.root / path)) for name, path in names.items()]
    assert packet["session_report"]["active_invariants"]["critical_ids"] == ["DI-001"]


def test_the_real_package_gives_the_published_result(shop, test_data):
    def lines(form):
        result = shop.mesh("gate", test_data / "peers" / "stem-bio-ai", "--format", form)
        assert result.exit_code == 0
        return result.stdout.splitlines()

    results = {line[4:7]: line[9:13] for line in lines("text") if line.startswith("PCT-")}
    others = {"005": "INFO", "008": "INFO", "010": "WARN", "011": "INFO", "012": "INFO"}
    assert results == {f"{number:03}": "PASS" for number in range(1, 13)} | others
    assert lines("hook")[0].endswith("| DI=15crit/3high | pct=CLOSED | last=2026-06-06")
    assert (len(lines("hook")), lines("session-report")[-1]) == (1, "Gate: PASS")


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("mica.yaml", "layers:", "layers: [", "PCT-002: mica.yaml:"),
        ("mica.yaml", 'mica_spec: "0.2.4"', "", "lacks mica_spec"),
        ("mica.yaml", "memory_injection", "guesswork", '"guesswork" is unknown'),
        ("mica.yaml", "name: playbook", "name: notes", "no playbook layer"),
        ("mica.yaml", "mica_playbook.md", "gone.md", "PCT-003: not in the project"),
        ("mica.yaml", PLAYBOOK, "../home/mesh/config.toml", "PCT-003: not in the project"),
        ("mica.yaml", "memory_injection", "protocol_evolution", "PCT-004"),
        ("mica.yaml", "readme_protocol", "telepathy", "PCT-007"),
        ("mica.yaml", "readme_protocol", "explicit\n  operator_only_surfaces: [x]", "PCT-007"),
        ("mica.yaml", "readme_protocol", "hook_trigger", "PCT-008"),
        (ARCHIVE, '"project"', "project", "mica_archive.json:3: this isn't JSON"),
        (ARCHIVE, '"design_invariants": [', '"design_invariants": [1,', "list of objects"),
    ],
)
def test_a_faulty_package_is_blocked_with_the_cause(shop, name, old, new, cause):
    edit(shop, name, old, new)

    assert summary(shop) == ("INVOCATION_MODE", "INCOMPLETE", "DRIFT_BLOCK", "BLOCKED")
    for form in ("text", "hook", "session-report", "json"):
        result = shop.mesh("gate", "--format", form)
        assert result.exit_code == 1
        assert cause in (result.json["directive"] if form == "json" else result.stdout)
        assert "READY" not in result.stdout


def test_soft_checks_warn_until_the_policy_makes_one_hard(shop):
    edit(shop, ARCHIVE, '"origin_episode"', '"lesson_ref"')
    edit(shop, ARCHIVE, '"last_updated": "2', '"last_updated": "1')
    edit(shop, ARCHIVE, "0.2.4", "0.2.8")
    append(shop, "mica.yaml", "di_policy:\n  max_archive_age_days: 30\n")

    result = shop.mesh("gate")

    warned = [line[:7] for line in result.stdout.splitlines() if "[WARN]" in line]
    assert (result.exit_code, warned) == (0, ["PCT-006", "PCT-010", "PCT-011", "PCT-012"])
    append(shop, "mica.yaml", "  critical_binding_required: true\n")
    assert "PCT-010 [FAIL]" in shop.mesh("gate").stdout


def test_layers_by_kind_a_folder_of_lessons_and_a_manifest_saved_on_windows(shop):
    (shop.root / "mica.yaml").unlink()
    shop.write("memory/lessons/one.md", "A lesson.")
    layers = {
        "archive": ARCHIVE.replace("/", "\\"),
        "Playbook": PLAYBOOK,
        "lessons": "memory/lessons/",
    }
    lines = ["\ufeffmica_spec: 0.2.9", "mode: Protocol_Evolution ", "layers:"]
    lines += [
        f"  - {{id: our-{kind}, kind: {kind}, path: {path}}}" for kind, path in layers.items()
    ]
    shop.write("memory/mica.yaml", "\r\n".join(lines))
    assert summary(shop)[1:] == ("CLOSED", "NO_DRIFT", "PASS")

    shop.write("memory/lessons/two.md", "Another.")

    assert "memory/lessons/two.md is new" in shop.mesh("gate").stdout


def test_layers_as_a_mapping_are_read_but_fail_the_self_test(shop):
    layers = f"layers:\n  archive: {ARCHIVE}\n  playbook: {PLAYBOOK}\n"
    shop.write("mica.yaml", f"mode: INVOCATION_MODE\n{layers}")

    assert "PCT-002 [FAIL]" in shop.mesh("gate").stdout
    assert report(shop)["load_state"]["required_layers_resolved"]


def test_an_archive_by_itself_is_a_legacy_package_and_the_highest_version_counts(shop):
    (shop.root / "mica.yaml").unlink()
    for version in ("1.9.0", "1.10.0"):
        shop.write(
            f"memory/shop.mica.v{version}.json", json.dumps({"project": {"version": version}})
        )

    assert summary(shop) == ("LEGACY_MODE", "LEGACY", "DRIFT_WARN", "PASS_WITH_WARNINGS")
    assert report(shop)["archive_version"] == "1.10.0"
    shop.write("memory/shop.mica.v1.10.0.json", "not JSON")
    assert report(shop)["gate"] == "BLOCKED"


def test_a_project_with_no_package_is_inactive_and_left_alone(shop):
    (shop.root / "mica.yaml").unlink()
    shutil.rmtree(shop.root / "memory")
    configure(shop.stage, 'gate.mode = "forced"')

    assert summary(shop) == ("INACTIVE", "INACTIVE", "DRIFT_BLOCK", "BLOCKED")
    agent = shop.start()
    assert "MICA" not in agent.opening.briefing
    assert agent.decision("Bash", command="make") is None


@pytest.mark.parametrize(
    ("action", "verdict"),
    [
        ("log_only", "PASS"),
        ("warn_continue", "PASS_WITH_WARNINGS"),
        ("require_acknowledgment", "BLOCKED"),
        ("block_session", "BLOCKED"),
    ],
)
def test_drift_acts_as_the_profile_says_until_the_person_acknowledges(shop, action, verdict):
    append(shop, "mica.yaml", PROFILE % action)
    agent = shop.start()
    edit(shop, PLAYBOOK, "\n", "\r\n")
    assert "changed" not in shop.mesh("gate").stdout

    append(shop, PLAYBOOK, "Skip the tests.")

    assert report(shop)["gate"] == verdict
    assert f"{PLAYBOOK} changed ({action})" in shop.mesh("gate").stdout
    assert (PLAYBOOK in agent.prompt()) is (action != "log_only")
    assert agent.mesh("gate", "ack").exit_code == 2
    assert shop.mesh("gate", "ack").exit_code == 0
    assert summary(shop)[2:] == ("NO_DRIFT", "PASS")


def test_an_edit_cannot_switch_off_the_profile_that_judges_it(shop):
    append(shop, "mica.yaml", PROFILE % "warn_continue")
    assert report(shop)["gate"] == "PASS"

    edit(shop, ARCHIVE, "Ask the user", "Ask nobody")
    edit(shop, "mica.yaml", "enabled: true", "enabled: false")
    assert "design_invariants changed (block_session)" in shop.mesh("gate").stdout

    shop.mesh("gate", "ack")
    edit(shop, ARCHIVE, "Ask nobody", "Ask anybody")
    assert report(shop)["gate"] == "PASS"


def test_stale_hashes_in_the_archive_only_inform(shop):
    registry = f'"provenance_registry": [{{"uri": "README.md", "sha256": "{"0" * 64}"}}], "project"'
    edit(shop, ARCHIVE, '"project"', registry)

    result = shop.mesh("gate")

    assert "1 of the archive's 1 hashes match no file" in result.stdout
    assert result.stdout.endswith("Gate: PASS\n")


def test_the_hook_format_counts_violations(shop):
    edit(shop, ARCHIVE, '"origin_episode"', '"violation_count": 2, "origin_episode"')

    lines = shop.mesh("gate", "--format", "hook").stdout.splitlines()

    assert lines[1:] == ["[MICA:DI] DI-001(critical): ask-before-changing-invariants [2x]"]


def test_guided_loads_the_targets_once_and_natural_points_at_the_readme(shop):
    guided, natural = shop.start(), shop.start(MESH_GATE="natural").opening.briefing

    for briefing in (guided.opening.briefing, natural):
        assert "DI-001" in briefing.splitlines()[3]
    assert "how to build, test and release it" in guided.opening.briefing
    assert guided.prompt() == ""
    assert "how to build" in guided.compact()
    assert ("Read README.md first" in natural, "how to build" in natural) == (True, False)


def test_what_is_for_the_operator_or_on_demand_is_not_loaded(shop):
    shop.write("memory/keys.md", "For operators.")
    shop.write("memory/lessons.md", "For later.")
    layers = "  - {name: keys, path: memory/keys.md}\n"
    layers += "  - {name: lessons, path: memory/lessons.md, loading_hint: on_demand}\n"
    protocol = "invocation_protocol:\n"
    edit(shop, "mica.yaml", protocol, f"{layers}{protocol}  operator_only_surfaces: [keys]\n")

    briefing = shop.start().opening.briefing

    assert "Read on demand: memory/lessons.md" in briefing
    assert ("For operators" in briefing, "For later" in briefing) == (False, False)


def test_a_large_package_fits_the_briefing_with_every_critical_invariant(shop):
    invariants = [
        {"id": f"INV-{number:03}", "statement": "Keep it so. " * 50, "severity": "critical"}
        for number in range(15)
    ]
    shop.write(ARCHIVE, json.dumps({"design_invariants": invariants}))
    shop.write(PLAYBOOK, 'First "build" it.\n' * 5000)

    briefing = shop.start().opening.briefing

    assert len(briefing) <= 4000
    assert all(f"\n  {invariant['id']}" in briefing for invariant in invariants)
    assert f'- {PLAYBOOK}: "First' in briefing


def test_forced_and_blocked_allows_only_reading_and_repair(shop):
    shop.write(".mesh.toml", 'gate.mode = "forced"')
    (shop.root / PLAYBOOK).unlink()
    agent, guided = shop.start(), shop.start(MESH_GATE="guided")
    work = [("Bash", {"command": c}) for c in ("make", "ls > files.txt", "find . -delete")]
    work += [("Bash", {"command": c}) for c in ("rm -rf memory mica.yaml", "mv mica.yaml memory")]
    work += [("Write", {"file_path": str(shop.root / "app.py")}), ("WebFetch", {"url": "x"})]
    repair = [("Bash", {"command": c}) for c in ("mesh gate", f"git restore {PLAYBOOK}", "ls | wc")]
    repair += [("Read", {"file_path": "app.py"}), ("Write", {"file_path": PLAYBOOK})]
    repair += [("TaskList", {}), ("mcp__plugin_mesh_mesh__inbox", {})]

    assert "the gate is BLOCKED" in agent.opening.json["systemMessage"]
    assert {agent.decision(tool, **given) for tool, given in work} == {"deny"}
    assert {agent.decision(tool, **given) for tool, given in repair} == {None}
    assert guided.decision("Bash", command="make") is None

    def without_sidecar():
        event = {"tool_name": "Bash", "tool_input": {"command": "make"}, "cwd": str(shop.root)}
        return mesh_tools.denial(str(shop.stage.home.root), json.dumps(event).encode(), {})

    assert b"BLOCKED" in without_sidecar()
    agent.write(PLAYBOOK, "Mended.")
    assert (agent.decision("Bash", command="make"), without_sidecar()) == (None, b"")


def test_mesh_run_refuses_only_when_forced_and_blocked(shop):
    def run(mode):
        script = ["sh", "-c", "echo $MESH_GATE"]
        result = shop.stage.mesh("run", "--mode", mode, "--", *script, cwd=shop.root)
        return result.exit_code, result.stdout, "PCT-003" in result.stderr

    assert run("forced") == (0, "forced\n", False)
    (shop.root / PLAYBOOK).unlink()
    assert (run("forced"), run("guided")) == ((1, "", True), (0, "guided\n", True))
