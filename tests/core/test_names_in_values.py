"""Rules about one order: names in values, lists, amounts and dates, and what is done in doubt."""

import enum
import json
import random
from decimal import Decimal

import pytest

from cuecard.core.matching import MAX_BINDINGS
from cuecard.loading.compile import compiled
from cuecard.loading.lint import lint
from cuecard.senses.comparing import amounts, bindings
from tests.core.support import begin, rule, said

CANCEL = {"tool": "cancel", "args": {"id": "<id>"}}
LOOKED_UP = {"seen": {"tool": "lookup", "result": {"id": "<id>", "refundable": True}}}
ODD = [None, "", " ", [], {}, {"id": "A"}, ["A", None], '["A"]', "A\nB"]


def denying(trigger=CANCEL, **fields):
    return begin(rule("r", trigger, "Not ${id}.", action="deny", **fields))


def look_up(session, id, refundable=True):
    session.after_tool("lookup", {}, {"id": id, "refundable": refundable})


def cancel(session, id, **options):
    return said(session.before_tool("cancel", {"id": id}, **options))


def test_a_name_is_the_same_throughout():
    session = denying(unless=LOOKED_UP)
    look_up(session, "A")
    look_up(session, "B", refundable=False)
    assert cancel(session, "A") == []
    assert cancel(session, "B") == ["Not B."]
    assert cancel(session, ["B", "A", "C"]) == ["Not B.", "Not C."]


@pytest.mark.parametrize(
    ("one", "other", "are_same"),
    [
        (42, "42", True),
        (42.0, "42", True),
        (42, "42.0", True),
        (" A", "A", True),
        ("a/b=c", "a/b=c", True),
        ("x" * 500, "x" * 500, True),
        (42, "042", None),
        ("a1", "A1", None),
        ("3.1", "3.10", None),
        (42, 420, False),
        ("a/b", "a/c", False),
        (2**60, 2**60 + 1, False),
        ("x" * 500, "x" * 501, False),
    ],
)
def test_two_spellings_of_an_id(one, other, are_same):
    verified, once = denying(unless=LOOKED_UP), denying(when={"seen": CANCEL})
    look_up(verified, one)
    once.after_tool("cancel", {"id": one})
    assert bool(cancel(verified, other)) == (are_same is not True)
    assert bool(cancel(once, other)) == (are_same is not False)


@pytest.mark.parametrize("id", ODD)
def test_an_odd_id_does_not_slip_through(id):
    verified, once = denying(unless=LOOKED_UP), denying(when={"seen": CANCEL})
    for known in ("A", id):
        look_up(verified, known)
    once.after_tool("cancel", {"id": "Z"})
    assert cancel(verified, id)
    assert cancel(once, id)
    assert verified.before_tool("cancel", {})
    assert cancel(verified, "B")
    assert cancel(once, "B") == []
    once.after_tool("cancel", {"id": id})
    assert cancel(once, "B")


def test_a_list_that_holds_itself_is_in_doubt():
    ids = []
    ids += [ids, ids]
    assert bindings({"id": ["<id>"]}, {"id": ids}, [{}], in_doubt=True) == [{"id": ""}]


def test_a_reminder_that_only_speaks_is_silent_without_the_id():
    session = begin(rule("r", CANCEL, "${id}"))
    assert session.after_tool("cancel", {}) == []
    assert said(session.after_tool("cancel", {"id": 7})) == ["7"]


def test_since_ends_only_its_own_id_or_in_doubt_all():
    session = denying(unless={**LOOKED_UP, "since": {"tool": "change", "args": {"id": "<id>"}}})
    look_up(session, ["A", "B"])
    session.after_tool("change", {"id": "A"})
    assert cancel(session, ["A", "B"]) == ["Not A."]
    session.after_tool("change", {})
    assert cancel(session, "B")


@pytest.mark.parametrize(
    "trigger",
    [{"not": {"args": {"id": "<user>"}}}, {"args": {"id": "!=<user>"}}],
)
def test_a_name_from_the_history_or_the_context_can_be_negated(trigger):
    trigger = {"tool": "cancel", **trigger}
    by_history = denying(trigger, when={"seen": {"tool": "login", "args": {"user": "<user>"}}})
    by_history.after_tool("login", {"user": 7})
    by_context = denying({**trigger, "context": {"user": "<user>"}})
    for session in (by_history, by_context.engine.session("chat", context={"user": 7})):
        assert [bool(cancel(session, id)) for id in ("7", 8, None)] == [False, True, True]
    assert cancel(by_context, 7)


def test_a_name_is_shared_with_paths_and_may_be_part_of_a_value():
    trigger = {"args": {"owner": "team-<id>"}, "not": {"path_pattern": "teams/<id>/*"}}
    session = denying(trigger)
    assert session.before_tool("Edit", {"owner": "team-a", "file_path": "teams/a/x"}) == []
    assert session.before_tool("Edit", {"owner": "other", "file_path": "teams/b/x"}) == []
    cues = session.before_tool("Edit", {"owner": "team-a", "file_path": "teams/b/x"})
    assert said(cues) == ["Not a."]


def test_a_value_is_compared_with_what_was_looked_up():
    paid = {"seen": {"tool": "lookup", "result": {"id": "<id>", "total": "<paid>"}}}
    session = denying({"tool": "refund", "args": {"amount": "><paid>", "id": "<id>"}}, when=paid)
    session.after_tool("lookup", {}, [{"id": "A", "total": 50}, {"id": "B", "total": "$900"}])
    calls = [("A", 50), ("A", 51), ("B", 51), ("B", "all of it")]
    denied = [session.before_tool("refund", {"id": id, "amount": n}) for id, n in calls]
    assert list(map(bool, denied)) == [False, True, False, True]


Tier = enum.Enum("Tier", {"FREE": "free", "PAID": "paid"})
LEGS = [{"from": "A", "late": True}, {"from": "B", "late": False}]


@pytest.mark.parametrize(
    ("wanted", "value", "answer"),
    [
        ({"length": ">2"}, [1, 2, 3], True),
        ({"length": ">2"}, "[1, 2]", False),
        ({"length": ">2"}, "a, b, c", None),
        ({"length": 0}, [], True),
        ({"length": 2}, [{"type": "text", "text": "[1, 2]"}], True),
        ({"*.length": 9}, [{"length": 9}], True),
        ({"length": ">2"}, [{"length": 9}], True),
        ({"length": ">2"}, [{"length": 1}] * 3, False),
        ({"length": ">2"}, [{"width": 1}] * 3, True),
        ({"length": 9}, [{"type": "text", "text": '{"length": 9}'}] * 2, True),
        ({"from": "A", "late": True}, LEGS, True),
        ({"from": "B", "late": True}, LEGS, False),
        ({"from": "B", "*.late": True}, json.dumps(LEGS), False),
        ({"from": "B", "late": True}, [{"type": "text", "text": json.dumps(LEGS)}], False),
        ({"0.late": True, "1.from": "B", "length": 2}, LEGS, True),
        (True, True, True),
        (True, "True", None),
        (True, "yes", None),
        (True, 1, None),
        (True, "no", False),
        (True, 0, False),
        (False, "off", None),
        ("yes", True, False),
        ("free", Tier.FREE, True),
        ("free", Tier.PAID, False),
        ("Tier.FREE", Tier.FREE, True),
        ("!=free", Tier.FREE, False),
        ({"paid": "<100"}, '{"paid": 20, "items": [', None),
        ({"paid": "<100"}, "[404] No such order", False),
        ("!=basic", "gold", True),
        ("!=basic", "basic", False),
        ("!=basic", None, None),
        ("!=basic", [], False),
        ({"id": "!=gift_*"}, [], False),
        ({"id": "!=gift_*"}, [{}], None),
        ({"*.id": "!=gift_*"}, "card", None),
        ("!={a,b}", "b", False),
        (["!=a", "!=b"], "c", True),
        (["gift_*", "!=gift_0"], "gift_0", False),
        ("!=5", 5.0, False),
        ("*<script>*", "a <script> b", True),
        ("*<script>*", "a b", False),
        (">500", "€1.200,50", True),
        (">500", "900 USD", True),
        (">500", "EUR 90,50", False),
        (">500", "1 200,50 €", True),
        (">500", "-$900", False),
        (">500", "1.200", None),
        (">5000", "1.200", False),
        (">500", 1.125, False),
        (">500", Decimal("20.000"), False),
        (">500", Decimal("900.000"), True),
        (">500", "5k", None),
        (">500", "1.5 MIL", None),
        (">500", "20 usd", False),
        (">500", "1,2,3", None),
        (">500", "nan", None),
        (">500", None, False),
        (">2024-05-15", "2024-05-16", True),
        (">2024-05-15", "2024-05-15T23:00:00Z", False),
        (">2024-05-15", "16/05/2024", None),
        (">2024-05-15", "2024-13-01", None),
        (">2024-05-15", 20240516, None),
        ("<2024-05-15T15:00", "2024-05-15 14:59:59", True),
        ("<2024-05-15T15:00", "2024-05-15", None),
        ("<2024-05-15T15:00Z", "2024-05-15T16:00+02:00", True),
        ("<2024-05-15T15:00Z", "2024-05-15T14:00", None),
        ("<2024-05-15T15:00Z", "2024-05-17T14:00", False),
    ],
)
def test_a_value_matches_or_not_or_is_in_doubt(wanted, value, answer):
    test, args = {"args": {"x": wanted}}, {"x": value}
    assert bool(denying(test).before_tool("t", args)) == (answer is not False)
    assert bool(denying({"not": test}).before_tool("t", args)) == (answer is not True)
    assert bool(begin(rule("r", test)).after_tool("t", args)) == (answer is True)
    assert bool(begin(rule("r", {"not": test})).after_tool("t", args)) == (answer is False)
    verified = denying({"tool": "go"}, unless={"seen": test})
    verified.after_tool("t", args)
    assert bool(verified.before_tool("go")) == (answer is not True)


def test_an_amount_is_read_in_any_usual_spelling():
    chance = random.Random(1)
    for _ in range(2000):
        number = chance.randrange(10 ** chance.randint(1, 11)) / 100
        group, point = chance.choice([",.", ".,", " ,", "'.", ("", "."), ("", ",")])
        digits = f"{number:,.2f}".translate({ord(","): group, ord("."): point})
        text = chance.choice(["{}", "${}", "{} €", "{} USD", "CHF {}"]).format(digits)
        assert amounts(text) == [number], text
        assert len(amounts("".join(chance.choices("019.,-$ e'", k=6)))) <= 2


def test_past_the_limit_of_ids_a_deny_stays_closed():
    verified, once = (
        denying(unless=LOOKED_UP),
        denying(when={"seen": CANCEL, "since": LOOKED_UP["seen"]}),
    )
    ids = range(1, 2 * MAX_BINDINGS)
    for id in ids:
        look_up(verified, id)
        once.after_tool("cancel", {"id": id})
    look_up(once, 2)
    assert cancel(verified, 1)
    assert not cancel(verified, ids[-1])
    assert cancel(once, 1)
    for session in (verified, once):
        assert [len(one) for one in session.snapshot()["history"].values()] == [MAX_BINDINGS]


def test_an_id_past_the_limit_of_one_call_is_not_passed_over():
    session = denying(when={"seen": CANCEL})
    session.after_tool("cancel", {"id": "A"})
    assert not cancel(session, list(range(MAX_BINDINGS)))
    assert cancel(session, [*range(5 * MAX_BINDINGS), "A"])


def warnings_of(trigger, **fields):
    reminder = rule("r", {"tool": "t", **trigger}, action="deny", **fields)
    return " ".join(problem.cause for problem in lint(reminder, compiled(reminder, {}), {}))


@pytest.mark.parametrize(
    ("value", "warning"),
    [
        ("${args.id}", "write a `<name>` in both"),
        ("order-${context.id}", "write a `<name>` in both"),
        (">${limit}", "write a `<name>` in both"),
        (">15/05/2024", "an ISO date"),
        ("> lots", "an ISO date"),
        ("==5", "an ISO date"),
        ("><limit>", "<limit> has no value"),
        ("!=<user>", "<user> has no value"),
        *[(fine, "") for fine in ("*${HOME}*", "*<b>*", ">2024-05-15", "!=5", "<=$5", "<_>")],
    ],
)
def test_check_warns_of_a_value_that_cannot_match(value, warning):
    test = {"args": {"x": value}}
    for said_of_it in (
        warnings_of(test),
        warnings_of({}, unless={"seen": test}),
        warnings_of({}, when={"seen": {"tool": "a"}, "since": {"not": test}}),
    ):
        assert warning in said_of_it
        assert bool(said_of_it) == bool(warning)


def test_check_warns_of_a_name_that_ties_nothing():
    assert warnings_of(CANCEL, unless=LOOKED_UP) == ""
    assert "misspelt" in warnings_of({"args": {"id": "<order>"}}, unless=LOOKED_UP)
    assert warnings_of({"not": CANCEL}, when=LOOKED_UP) == ""
    assert "<id> has no value" in warnings_of({"not": CANCEL}, unless=LOOKED_UP)
    assert "does not apply" in warnings_of({}, when={"seen": {"event": "prompt", "args": {"a": 1}}})


def test_a_name_that_is_part_of_a_value_may_hold_a_slash():
    session = denying({"args": {"id": "shop/order-<id>"}}, unless=LOOKED_UP)
    look_up(session, "2024/1")
    assert cancel(session, "shop/order-2024/1") == []
    assert cancel(session, "shop/order-2024/2") == ["Not 2024/2."]


@pytest.mark.parametrize("text", ["<script>", "<b>x</b>", "List<int>", "<br><br>"])
def test_a_name_that_ties_nothing_is_text(text):
    test = {"args": {"x": text}}
    triggers = [{"tool": tool, **test} for tool in "ab"]
    session = begin(rule("r", triggers, action="deny"))
    values = (text, "hello", "List<str>", None)
    assert [x for x in values if session.before_tool("a", {"x": x})] == [text]
    assert "used nowhere else" in warnings_of(test)
    assert warnings_of({"args": {"x": text.replace("<", "[<]")}}) == ""

    verified = denying({"tool": "go"}, unless={"seen": test})
    for value, is_denied in (("hello", True), (text, False)):
        verified.after_tool("t", {"x": value})
        assert bool(verified.before_tool("go")) == is_denied


def test_a_name_in_two_fields_of_one_trigger_ties_them():
    session = begin(rule("r", {"args": {"from": "<x>", "to": "<x>"}}, action="deny"))
    assert [to for to in "AB" if session.before_tool("t", {"from": "A", "to": to})] == ["A"]


@pytest.mark.parametrize(
    "seen",
    [
        {"args": {"id": "<id>"}, "result": {"total": "<paid>"}},
        {"result": {"id": "<id>", "total": "<paid>", "status": "*"}},
    ],
)
def test_a_lookup_that_found_nothing_can_be_kept_from_other_orders(seen):
    session = denying({"args": {"id": "<id>", "amount": "><paid>"}}, when={"seen": seen})
    session.after_tool("lookup", {"id": "typo"}, "Error: not found")
    session.after_tool("lookup", {"id": "A"}, {"id": "A", "total": 50, "status": "sent"})
    assert [n for n in (50, 51) if session.before_tool("refund", {"id": "A", "amount": n})] == [51]


def test_a_call_that_is_judged_again_sees_no_later_call_of_its_response():
    session = denying({"tool": "cancel"}, when={"seen": {"tool": "ship"}})
    assert cancel(session, "A", batch="r", event_id="1") == []
    session.before_tool("ship", {}, batch="r", event_id="2")
    assert cancel(session, "A", batch="r", event_id="1") == []
    assert cancel(session, "A", batch="r", event_id="3")
