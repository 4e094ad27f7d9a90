import random
import string

import pytest

from cuecard.senses.keys import holds_real_key

MIXED = string.ascii_letters + string.digits
FORMS = [
    ("AKIA{}", string.ascii_uppercase + "234567", 16),
    ("ghp_{}", MIXED, 36),
    ("sk-proj-{}", MIXED, 48),
    ("sk-ant-api03-{}", MIXED, 95),
    ("sk_live_{}", MIXED, 24),
    ("AIza{}", MIXED, 35),
    ("xoxb-290417-{}", MIXED, 24),
    ('API_KEY = "7{}"', "0123456789abcdef", 31),
    ("-----BEGIN RSA PRIVATE KEY-----\n{}", MIXED, 64),
]


@pytest.mark.parametrize(("form", "alphabet", "length"), FORMS)
def test_keys_drawn_at_random_are_real(form, alphabet, length):
    draw = random.Random(form).choices
    keys = [form.format("".join(draw(alphabet, k=length))) for _ in range(300)]
    assert sum(map(holds_real_key, keys)) >= 298


@pytest.mark.parametrize(("form", "alphabet", "length"), FORMS)
@pytest.mark.parametrize(
    "filler", ["X", "0", "A1", "ABCDEFGHIJKLMNOP", "Q7EXAMPLE9", "A1B2C3D4E5F6G7H8"]
)
def test_keys_that_people_make_up_are_not(form, alphabet, length, filler):
    assert not holds_real_key(form.format((filler * length)[:length]))


@pytest.mark.parametrize(
    "text",
    [
        'if pem.startswith("-----BEGIN PRIVATE KEY-----"):',
        'API_KEY = os.environ["API_KEY"]',
        "class='task-internationalizationhelpers'",
        "key = 'sk-test-Zk3Lq9Vt7Bn2Rw8Hy5Mc4Jd6'",
    ],
)
def test_talk_of_keys_is_no_key(text):
    assert not holds_real_key(text)
