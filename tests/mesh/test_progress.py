"""Without a terminal, a long run prints a line now and then."""

from types import SimpleNamespace

from mesh.cli import terminal


def test_a_long_silence_is_not_made_up_for_with_a_burst_of_lines(monkeypatch, capsys):
    clock = SimpleNamespace(monotonic=lambda: 0)
    watchers = []
    watched_by = terminal.watched_by
    monkeypatch.setattr(terminal, "time", clock)
    monkeypatch.setattr(terminal, "watched_by", lambda one: watchers.append(one) or watched_by(one))

    with terminal.working("Proving"):
        clock.monotonic = lambda: 500
        watchers[0]("running the head")
        watchers[0]("running the head")

    assert capsys.readouterr().err == "Proving: running the head (500 s)\n"
