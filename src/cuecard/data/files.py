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

# language: (file extensions, programs that only test this language)
LANGUAGES = {
    "python": ("py pyi", "pytest py.test unittest tox nox nosetests nose2 python python3 hatch"),
    "javascript": (
        "js jsx mjs cjs ts tsx mts cts vue svelte",
        "jest vitest mocha ava karma playwright cypress node tsx deno bun npm pnpm yarn ng",
    ),
    "go": ("go", "go gotestsum ginkgo"),
    "rust": ("rs", "cargo"),
    "java": ("java kt scala", "mvn mvnw gradle gradlew sbt"),
    "ruby": ("rb", "rspec rails rake ruby"),
    "php": ("php", "phpunit pest php composer"),
    "dotnet": ("cs", "dotnet"),
    "swift": ("swift", "swift xcodebuild"),
    "elixir": ("ex exs", "mix"),
    "dart": ("dart", "dart flutter"),
    "c": ("c h cc cpp hpp", "ctest meson"),
}
HASH_COMMENTS = ("python", "ruby", "elixir")
# These look like comments, but a tool obeys them.
DIRECTIVES = ("//go:", "// +build", "#!", "/// <reference")
# Go, Rust and the like have no scripts: there `debug.go` is part of the program.
SCRIPT_LANGUAGES = ("python", "javascript", "ruby", "php")
