from datetime import UTC, datetime, timedelta

from scanner.contracts.diagram import as_dot, as_mermaid
from scanner.contracts.graph import build_graph
from scanner.contracts.model import Contract, Status

NOW = datetime(2027, 1, 1, tzinfo=UTC)


def edge(name, giver, receiver, hours=1, **terms):
    return Contract(
        name, giver, receiver, "f", 1, NOW, deadline=NOW + timedelta(hours=hours), **terms
    )


def graph(*contracts):
    return build_graph({contract.key: contract for contract in contracts}, [], NOW)


def test_an_overdue_contract_blocks_all_that_come_after_it():
    found = graph(
        edge("a", "web", "api", -1),
        edge("b", "docs", "web", 2, after=("a", "met")),
        edge("c", "ops", "docs", 3, after=("B",)),
        edge("met", "docs", "api", status=Status.CONSUMED),
    )

    assert [(e.contract.id, e.waits_for, e.blocks) for e in found.edges] == [
        ("a", (), ("b", "c")),
        ("b", ("a",), ()),
        ("c", ("b",), ()),
    ]
    assert (found.cycles, found.warnings) == ((), ())


def test_dialogs_that_wait_on_each_other_are_a_cycle():
    found = graph(
        edge("a", "web", "api"),
        edge("b", "api", "db"),
        edge("c", "db", "web"),
        edge("d", "ops", "web"),
    )

    assert found.cycles == (("api", "db", "web"),)


def test_prerequisites_that_cannot_be_met_in_time_are_warned_of():
    found = graph(
        edge("a", "web", "api", 1, after=("b", "typo", "gone")),
        edge("b", "web", "db", 2, after=("a",)),
        edge("gone", "web", "db", status=Status.CANCELLED),
    )

    assert found.warnings == (
        "a is due before its prerequisite b",
        "a comes after typo, which is no contract",
        "a comes after gone, which was cancelled",
        "a ring of prerequisites can never be met: a, b",
    )


def test_mermaid_reads_no_markdown_in_a_label():
    found = graph(edge("cnt_a", "web", "api", deliverable="__init__"))

    assert "cnt_a#58; #95;#95;init#95;#95;" in as_mermaid(found, NOW)


def test_text_stays_text_in_mermaid_and_dot():
    found = graph(edge("a", "end", 'x"]', deliverable='"]; d0 -> d9 \\ <b>|%%\nclick'))

    assert as_dot(found, NOW).splitlines()[3:5] == [
        '    d1 [label="x\\"]"];',
        '    d0 -> d1 [label="a: \\"]; d0 -> d9 \\\\ <b>|%% click\\noutstanding, due in 1h"];',
    ]
    assert as_mermaid(found, NOW).splitlines()[1:] == [
        '    d0["end"]',
        '    d1["x#34;#93;"]',
        '    d0 -->|"a#58; #34;#93;#59; d0 -#62; d9 #92; #60;b#62;#124;#37;#37; click'
        '<br>outstanding, due in 1h"| d1',
    ]
