"""`fail_closed` holds in each framework that lets cuecard stop a call."""

import importlib

import pytest

from cuecard import Reminder
from tests.adapters.test_contract import FRAMEWORKS, work
from tests.core.test_session import FlakyStore

PROD = {"path_pattern": "prod*"}
ONCE = Reminder("once", "Only once!", PROD, action="deny", when=[{"seen": PROD}])


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_an_outage_refuses_a_guarded_call_which_then_has_not_run(
    name, provider, make_engine, errors
):
    store = FlakyStore()
    engine = make_engine(ONCE, builtins=False, store=store, fail_closed=True)
    driver = importlib.import_module(f"tests.adapters.drivers.{name}").Driver(provider, engine)
    provider.main.script += [work("prod.py"), work("a.py"), "Later."]
    store.down = True
    driver.run()
    assert driver.ran == ["a.py"]
    assert "cannot be checked just now" in provider.main.new_texts(1)

    store.down = False
    provider.main.script += [work("prod.py"), work("prod.sql"), "Done."]
    driver.run("Again.")
    assert driver.ran == ["a.py", "prod.py"]
    assert "Only once!" in provider.main.texts()
    assert set(errors) == {"it is down"}
    errors.clear()
