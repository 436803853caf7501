def test_an_agent_sees_no_candidate_of_another_group(stage, web, api):
    web.mesh("memory", "propose", "TYPE: rule | TEXT: Never mention the hushhush merger.")
    assert "hushhush" in api.mesh("memory", "pending", "--all").stdout

    stage.mesh("join", "--group", "client", cwd=api.checkout)

    assert "hushhush" not in api.mesh("memory", "pending", "--all").stdout
    assert "other projects" not in api.mesh("memory", "pending").stdout
    assert "hushhush" in stage.mesh("memory", "pending", "--all").stdout
