"""What files and folders are, by the names that tools give them."""

DEPENDENCY_FOLDERS = ("node_modules", "vendor", "third_party", "site-packages", "venv", ".venv")
BUILD_FOLDERS = ("build", "dist", "target", "__pycache__")
# No person writes what has one of these names. That cannot be said of `build`, `vendor` or `cache`.
MADE_BY_TOOLS = frozenset(
    "node_modules site-packages .venv __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .next"
    " .gradle .DS_Store Thumbs.db".split()
)
TEMPORARY_FOLDERS = (
    "/tmp/",
    "/var/tmp/",
    "/private/",
    "/var/folders/",
    "/dev/shm/",
    "$tmp",
    "${tmp",
)
SCRATCH_FOLDERS = ("tmp", "temp", "scratch", ".tmp")
# A new script in the project's root with one of these in its name is there to try something out.
SCRATCH_WORDS = frozenset(
    "repro reproduce reproduction reproducer debug scratch tmp temp check verify try demo issue"
    " bug fix patch probe inspect investigate experiment test verification trace minimal poc"
    " explore diagnose analyze analyse".split()
)
HASH_COMMENTS = ("python", "ruby", "elixir")
# These look like comments, but a tool obeys them.
DIRECTIVES = ("//go:", "// +build", "#!", "/// <reference")
# Go, Rust and the like have no scripts: there `debug.go` is part of the program.
SCRIPT_LANGUAGES = ("python", "javascript", "ruby", "php")
