"""The commands that take `--session` reach one in a namespace."""

import pytest

from tests.support import cli, cli_json, names, reminder, todos

URL = "sqlite:///state.db"


@pytest.mark.parametrize("store", [URL, "shared"])
def test_each_command_reaches_one_tenant_only(make_engine, store):
    reminder("tone", "triggers: [{event: prompt}]\ncooldown: 0", folder="rules")
    reminder("vip", "triggers: [{signal: vip}]", folder="rules")
    ours, theirs = (
        make_engine("rules", builtins=False, store=store, namespace=name).session("chat")
        for name in ("acme", "")
    )
    ours.set_plan(todos("completed"))
    theirs.start()
    tenant = ("--store", store, "--namespace", "acme")
    where = (*tenant, "--session", "chat")
    why = ("why", "--event", "prompt", "--reminders", "rules", *where)

    assert cli_json("plan", *where)["todos"] == cli_json("plan", *tenant)["todos"] == ours.plan
    assert cli_json("signal", "vip", *tenant) == {"sessions": ["chat"]}
    assert cli_json(*why)["fired"] == ["tone"]
    assert cli("mute", "tone", *where).exit_code == 0
    assert cli_json(*why)["fired"] == []
    assert (names(ours.prompt("Hi")), names(theirs.prompt("Hi"))) == (["vip"], ["tone"])
    assert cli("unmute", "tone", *where).exit_code == 0
    assert names(ours.prompt("Hi")) == ["tone"]


def test_a_subagent_is_reached_by_its_id(make_engine):
    main = make_engine(store=URL, namespace="acme").session("chat")
    main.subagent("a").subagent("b").set_plan(todos("pending"))
    where = ("--store", URL, "--session", "chat/a/b", "--namespace")
    assert cli_json("plan", *where, "acme")["todos"] == todos("pending")
    assert "no session 'chat/a/b' in the namespace 'acne'" in cli("plan", *where, "acne").stderr


def test_a_namespace_never_leads_to_a_mute_everywhere():
    assert "--namespace needs --session" in cli("mute", "loop", "--namespace", "acme").stderr
