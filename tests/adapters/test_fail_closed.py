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


@pytest.mark.parametrize("fail_closed", [True, False])
@pytest.mark.parametrize(
    ("name", "part"),
    [("langchain", "_last_reply"), ("langchain", "_name"), ("openai_agents", "_copy")],
)
def test_an_adapter_that_cannot_read_its_framework_lets_no_guarded_call_run(
    name, part, fail_closed, provider, make_engine, errors, monkeypatch
):
    def broken(*arguments):
        raise AttributeError("it has moved")

    monkeypatch.setattr(f"cuecard.hosts.{name}.{part}", broken)
    engine = make_engine(ONCE, service=True, fail_closed=fail_closed)
    driver = importlib.import_module(f"tests.adapters.drivers.{name}").Driver(provider, engine)
    hides_tools = fail_closed and name == "openai_agents"
    provider.main.script += [] if hides_tools else [work("prod.py", "a.py")]
    driver.run()
    if hides_tools:
        assert not provider.main.requests[0].body.get("tools")
    else:
        assert sorted(driver.ran) == (["a.py"] if fail_closed else ["a.py", "prod.py"])
    assert set(errors) == {"AttributeError: it has moved"}
    errors.clear()


@pytest.mark.parametrize("fail_closed", [True, False])
def test_connectonion_refuses_a_guarded_call_when_the_context_function_raises(
    fail_closed, provider, make_engine, errors
):
    from tests.adapters.drivers.connectonion import Driver

    guard = Reminder("free", "No!", {**PROD, "context": {"tier": "free"}}, action="deny")
    engine = make_engine(guard, service=True, fail_closed=fail_closed)
    driver = Driver(provider, engine, context=lambda agent: 1 / 0)
    provider.main.script += [work("prod.py", "a.py")]
    driver.run()
    assert driver.ran == (["a.py"] if fail_closed else ["prod.py", "a.py"])
    assert set(errors) == {"ZeroDivisionError: division by zero"}
    errors.clear()
