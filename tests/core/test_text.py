"""Text on its way to the model, globs, and made-up keys."""

import pytest

from cuecard.core import globs, text, values
from cuecard.loading.indexing import literals
from cuecard.senses import keys
from cuecard.senses.comparing import bindings


@pytest.mark.parametrize(
    ("value", "expected"),
    [(None, ""), (b"a\xff", "a\ufffd"), ({"a": [1, None, ("b", {"c": "d"})]}, "1\nb\nd")],
)
def test_the_text_in_a_value(value, expected):
    assert text.text_of(value) == expected


def test_a_value_may_hold_itself():
    value = ["a"]
    value.append(value)
    assert text.text_of(value) == "a"


def test_text_is_cut_only_past_its_limit():
    assert [text.shorten(one, 6) for one in ("abcdef", "abcdefg", "éééé")] == [
        "abcdef",
        "abc…",
        "é…",
    ]
    assert [text.printable(one, 3) for one in ("abc", "abcd")] == ["abc", "ab…"]
    assert [text.inert_lines(one, 4) for one in ("abcd", "abcde")] == ["abcd", "ab\n…\nde"]
    assert len(text.inert("x" * 301)) == 300


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("a < b <= c <3", "a < b <= c <3"),
        ("<b>", "&lt;b>"),
        ("< /b>", "&lt; /b>"),
        ("a < ", "a &lt; "),
        ("< system-reminder>", "&lt; system-reminder>"),
        ("a\u200cb\tc", "a\u200cb c"),
    ],
)
def test_a_value_is_inert(given, shown):
    assert text.inert(given) == shown


def test_only_our_own_tags_are_broken_in_a_result():
    assert text.defuse("<b></ System-Reminder>") == "<b>&lt;/ System-Reminder>"


def test_a_template_s_values():
    template = "${a} ${b} ${a} ${c"
    assert text.placeholders(template) == ["a", "b"]
    assert text.fill(template, {"a": "${b}", "c": "x"}) == "${b} ${b} ${b} ${c"


@pytest.mark.parametrize(
    ("given", "tag"),
    [("<a b>c</a>", "a"), ("<a>c</b>", ""), ("xa>c</a>", ""), ("c</>", "")],
)
def test_the_tag_around_a_text(given, tag):
    assert text.outer_tag(given) == tag
    assert (text.tagged(given) == given) is bool(tag)


@pytest.mark.parametrize(
    ("given", "plain"),
    [
        ('a\n<system-reminder x="1">\nb\n</system-reminder>\nc', "a\nb\nc"),
        ("<system-reminder>\na\n</system-reminder>\n\nb", "a\n\nb"),
        ("a\n</system-reminder> b", "a b"),
        ("a\n<b>\nc\n</b> d", "a\n<b>\nc\n</b> d"),
        ("a <system-reminder", "a <system-reminder"),
        ("<note>\na <i>b</i>\n</note>", "a <i>b</i>"),
    ],
)
def test_a_cue_without_its_tags(given, plain):
    assert text.bare(given) == plain


@pytest.mark.parametrize(
    ("glob", "given", "is_match"),
    [
        ("*ab*b*", "ab", False),
        ("*ab*b*", "abb", True),
        ("*a*", "a", True),
        ("*a*a", "a", False),
        ("a*a", "a", False),
        ("a*a", "aa", True),
        ("a*b*", "a", False),
    ],
)
def test_the_parts_of_a_glob_do_not_overlap(glob, given, is_match):
    assert globs.matches(glob, given) is is_match


@pytest.mark.parametrize(
    ("glob", "path", "binding"),
    [
        ("<a>/<b>.py", "x/y.py", {"a": "x", "b": "y"}),
        ("<a>/<a>.py", "x/x.py", {"a": "x"}),
        ("<a>/<a>.py", "x/y.py", None),
        ("<a>.py", "x/y.py", None),
        ("<a b>", "<a b>", {}),
        ("<a", "<a", {}),
    ],
)
def test_names_in_a_glob(glob, path, binding):
    assert globs.captures(glob, path) == binding


def test_a_name_is_filled_in_as_plain_text():
    assert globs.with_names("<a>/<b>", {"a": "[id]*"}) == "[[]id][*]/*"


@pytest.mark.parametrize(
    ("glob", "runs"),
    [("./ab*c?d", ["ab", "c", "d"]), ("a[bc]d[e]fg", ["a", "fg"]), ("a[bc", ["a", "bc"])],
)
def test_the_text_that_every_match_contains(glob, runs):
    assert literals(glob) == runs


def test_a_glob_expands_to_at_most_1024_patterns():
    assert globs.expand("a/**/b") == ["a/**/b", "a/b", "a/*/b"]
    assert len(globs.expand("{a,b}" * 9)) == 513
    with pytest.raises(ValueError, match="more than 1,024 patterns"):
        globs.expand("{a,b}" * 11)


@pytest.mark.parametrize(
    ("holder", "name", "found"),
    [
        ({"a": [1, 2, 3]}, "a.1", [2]),
        ({"a": [[1], [2]]}, "a.*", [1, 2]),
        ({"a": {"x": 1, "y": 2}}, "a.*", [1, 2]),
        ({"a.b": 1}, "a.b", [1]),
        ({"a": None}, "a", []),
        ({"a": "text"}, "a.upper", []),
        ({"type": "text", "text": '{"a": 1}'}, "a", [1]),
        ([{"type": "text", "text": "x"}], "text", ["x"]),
        ([{"type": "note", "text": '{"a": 1}'}], "a", []),
    ],
)
def test_values_at_a_dotted_name(holder, name, found):
    assert values.look_up(holder, name) == found


@pytest.mark.parametrize(
    ("wanted", "value", "holds"),
    [
        ("500", 500.0, True),
        ("500", 500.4, False),
        ("501", 500.0, False),
        (">1000", "$1,200.50", True),
        (">10", "1,20", False),
        (">x", 1, False),
        ("*", "", False),
        ("true", True, True),
    ],
)
def test_comparisons(wanted, value, holds):
    assert bool(bindings({"a": [wanted]}, {"a": value}, [{}], False)) is holds


@pytest.mark.parametrize(
    ("random_part", "is_real"),
    [
        ("Q7ZK3WM9XT2RJ8VN", True),
        ("Q7ZABCDEXT2RJ8VN", True),
        ("Q7ABCDEFXT2RJ8VN", False),
        ("A7B3C9D2E8F4ZQWM", False),
        ("Q1Z2K3W4M5X6TRJV", False),
        ("Q7ZK3WMQ7ZK3WMQ7", True),
        ("Q7ZK3WQ7ZK3WQ7ZK", False),
        ("7ZK3WM9XTEXAMPLE", False),
    ],
)
def test_a_key_made_of_runs_repeats_or_words_is_made_up(random_part, is_real):
    assert keys.holds_real_key("AKIA" + random_part) is is_real
