import subprocess
import sys

# The public modules are imported first, since on CPython they are built on the private ones.
WITHOUT_PRIVATE_MODULES = """
import json, re, signal, sqlite3, sys, threading
sys.modules.update(dict.fromkeys(["_json", "_signal", "_sqlite3", "_thread", "re._parser"]))
from cuecard import cpython
from cuecard.stores import open_store

store = open_store("sqlite:///state.db")
store.update("a", lambda old: ({"text": "é"}, None))
assert store.get("a") == {"text": "é"}
assert (cpython.signal(), cpython.sqlite3(), cpython.RLock) == (signal, sqlite3, threading.RLock)
assert cpython.regex_tree("a") is None
"""


def test_the_public_modules_will_do():
    done = subprocess.run([sys.executable, "-c", WITHOUT_PRIVATE_MODULES], capture_output=True)
    assert done.stderr == b""
