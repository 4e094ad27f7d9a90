import pytest

from tests.support import cli, reminder


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('The guide says "NEVER push".', None),
        ("The guide says “NEVER push” and 'you MUST ask, don't guess!!'.", None),
        ('It says: "Ask first, and\nNEVER push."', None),
        ("- It says:\n  > NEVER push.", None),
        ('It says "ask\nfirst". NEVER push.', 6),
        ('"Ask" and NEVER "push".', 5),
        ("Don't push, NEVER, it's the users' branch.", 5),
        ('An open " mark.\n\nNEVER "push".', 7),
        ("> Ask.\n\nNEVER push.", 7),
    ],
)
def test_only_a_quotation_may_shout(text, line):
    reminder("r", text=text)
    result = cli("check", "--strict")
    assert bool(result.exit_code) is bool(line)
    assert (f"r.md:{line}: warning: this shouts" in result.output) is bool(line)
