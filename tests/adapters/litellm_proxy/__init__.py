"""Runs LiteLLM's own proxy. Its pins conflict with ours, so it has an environment of its own."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import yaml

from tests.support import ROOT

HERE = Path(__file__).parent


def environment():
    """The programs folder of an environment that matches requirements/litellm.lock."""
    home = Path(os.environ.get("CUECARD_LITELLM_ENV", ROOT / ".venv-litellm"))
    uv = sys.executable, "-m", "uv", "--quiet"
    if not (home / "bin/python").exists():
        subprocess.run([*uv, "venv", "--python", sys.executable, home], check=True)
    lock = ROOT / "requirements/litellm.lock"
    subprocess.run([*uv, "pip", "sync", "--python", home / "bin/python", lock], check=True)
    return home / "bin"


def configure(folder, provider_url, store_url):
    """What docs/python.md tells an operator to write."""
    models = {
        "chat": ("openai/m", provider_url + "/v1"),
        "claude": ("anthropic/claude-sonnet-4-6", provider_url),
        "gemini": ("gemini/gemini-3.1-pro-preview", provider_url + "/v1beta"),
    }
    config = {
        "model_list": [
            {"model_name": name, "litellm_params": {"model": id, "api_base": url, "api_key": "k"}}
            for name, (id, url) in models.items()
        ],
        "litellm_settings": {"callbacks": "cuecard.hosts.litellm.callback"},
        "general_settings": {"custom_auth": "keys.check"},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    shutil.copy(HERE / "keys.py", folder)
    (folder / "home").mkdir()
    (folder / "home/config.toml").write_text(f'store = "{store_url}"\nbuiltins = false\n')


class Worker:
    def __init__(self, programs, folder):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url, self.log = f"http://127.0.0.1:{port}", folder / f"{port}.log"
        env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "CUECARD_HOME": str(folder / "home"),
            "PYTHONPATH": str(ROOT / "src"),
            "LITELLM_MASTER_KEY": "sk-" + secrets.token_hex(32),
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",  # it would fetch these from the web
            "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
        }
        command = [programs / "litellm", "--config", "config.yaml"]
        command += ["--host", "127.0.0.1", "--port", str(port)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)

    def wait(self):
        while self.process.poll() is None:
            try:
                urllib.request.urlopen(self.url + "/health/liveliness").close()
                return
            except OSError:
                time.sleep(0.2)
        raise RuntimeError(self.log.read_text())

    def stop(self):
        self.process.kill()
        self.process.wait()
