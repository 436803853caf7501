from tests.e2e import diamond


def test_four_contracts_finish_with_no_keystroke(claude, stage):
    terminals = diamond.play(stage, claude)

    contracts = stage.mesh("contract", "list", "--all", "--json").json["contracts"]
    assert [(one["status"], one["proof"]) for one in contracts] == [("consumed", "strong")] * 4
    assert "assert 100 == 10" in terminals["api@tax"].model.heard
    assert "The tax is ready" in terminals["shop"].model.heard
    wakes = {name: one.model.heard.count("Mail for ") for name, one in terminals.items()}
    assert wakes == dict.fromkeys(terminals, 1)
    assert stage.mesh("status", "--json").json["needs"] == []
