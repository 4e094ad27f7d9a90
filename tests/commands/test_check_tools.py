"""`cuecard check --tools`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.evidence.schemas import read_tools
from cuecard.loading.problems import Problem
from tests.shop import FORMS, tools_file
from tests.support import cli, cli_json, reminder, write


def errors(front, text=None, form="chat"):
    reminder("rule", front, text)
    found = cli_json("check", "--tools", tools_file(form))
    return [(one["line"], one["cause"]) for one in found if one["severity"] == "error"]


@pytest.mark.parametrize("form", FORMS)
def test_each_misspelling_has_its_line_and_a_suggestion(form):
    front = """\
action: deny
triggers:
  - tool: refund
    args:
      order_id: A*
      amout: '>5'
    not: {args: {orderid: B*}}
unless:
  - seen: {tool: lookup_order}
    since: {tool: refund, args: {ammount: 1}}
examples:
  silent:
    - {tool: refnd}
    - [{tool: place_order, args: {items: [{skew: 1}]}}]"""
    assert errors(front, "No.\nNot ${args.amount} for ${args.order}.", form) == [
        (8, "'refund' has no argument 'amout'; did you mean 'amount'?"),
        (9, "'refund' has no argument 'orderid'; did you mean 'order_id'?"),
        (11, "there is no tool 'lookup_order'; did you mean 'look_up_order'?"),
        (12, "'refund' has no argument 'ammount'; did you mean 'amount'?"),
        (15, "there is no tool 'refnd'; did you mean 'refund'?"),
        (16, "'place_order' has no argument 'items.skew'"),
        (19, "'refund' has no argument 'order'; did you mean 'order_id'?"),
    ]
    assert cli("check", "--tools", "tools.json").exit_code == 1
    assert cli("check").exit_code == 0


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("tool: '*_order'", "tool: '*_orders'"),
        ("tool: [Refund, todo]", "tool: [refund, Bash]"),
        ("tool: mcp__shop__refund", "tool: mcp__shop__refunds"),
        ("args: {amount: 1}", "args: {total: 1}"),
        ("tool: '*', args: {amount: 1}", "tool: [refund, look_up_order], args: {amount: 1}"),
        ("args: {items.gift.gift.sku: A}", "args: {items.gift.gift.id: A}"),
        ("args: {items.0.sku: A}", "args: {address.0: A}"),
        ("args: {items.length: '>2'}", "args: {amount.length: '>2'}"),
        ("args: {address: {city: A}}", "args: {address: {town: A}}"),
        ("args: {notes.anything: A}", "args: {order_id.anything: A}"),
        ("signal: paid, args: {by: card}", "tool: refund, args: {by: card}"),
    ],
)
def test_what_the_schemas_allow_passes(right, wrong):
    assert errors(f"triggers: [{{{right}}}]") == []
    assert len(errors(f"triggers: [{{{wrong}}}]")) == 1


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('[\n{"name": }]', "tools.json:2: not valid JSON"),
        ('{"name": "refund"}', "tools.json:1: not a list of tools"),
        ('[{"name": "a"}, {"type": "function"}]', "tool 2 of the list has no `name`"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(4),
)
def test_a_bad_list_is_an_error(text, told):
    result = cli("check", "--tools", write("tools.json", text))
    assert result.exit_code == 1
    assert told in result.stderr


KEYS = st.sampled_from("type properties items anyOf $ref additionalProperties a b".split())
LEAVES = st.sampled_from(["array", "object", "#", "#/properties/a", "#/no", None, True, 3])
SCHEMA = st.recursive(LEAVES, lambda one: st.lists(one, max_size=3) | st.dictionaries(KEYS, one))


@given(SCHEMA, st.lists(st.sampled_from(["a", "b", "0", "*", "length"]), min_size=1))
def test_any_schema_gives_an_answer(schema, names):
    try:
        (tool,) = read_tools(write("t.json", json.dumps([{"name": "t", "parameters": schema}])))
    except Problem:
        return
    assert tool.lacks(".".join(names))[:19] in ("", "'t' has no argument")
