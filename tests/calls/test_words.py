"""A command is matched by its words and flags."""

import marshal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.calls.arguments import compile_pattern, pattern_matches, program_of
from cuecard.core import globs
from tests.calls.support import line

# A pattern, the lines that it matches, and those that it does not.
CASES = {
    "git push --force": (
        "git -C x push origin -f|git push -uf|sudo rtk git push --force|git push origin +main"
        "|bash -lc 'a && git push -f'|/usr/bin/git -c a=b push -f|git.exe push -f",
        "git push --force-with-lease|git push -o -f|git commit -m 'git push --force'"
        "|git push; rm -f x|git stash push -f|git -C push fetch -f|echo git push -f",
    ),
    "git commit --no-verify": (
        "git commit -nm x|git commit -am x -n|git commit -m x --no-verify",
        "git commit -m -n|git commit -mn|git commit -m '--no-verify'|git commit -- -n|git push -n",
    ),
    "git commit": ("git commit|git --no-pager commit -a", "git log --grep commit|git help commit"),
    "git -C app log": (
        "git -C app log -5|git -c a=b -C ./app/ log",
        "git log|git -C web log|git -C app status",
    ),
    "docker -c prod compose up": ("docker -c prod compose up -d", "docker -c dev compose up"),
    "uv run pytest -x": ("uv run sh -c 'ls; pytest -x'", "uv run sh -c ls; pytest -x"),
    "git commit -m 'wip*'": ("git commit --message=wip1|git commit -amwip", "git commit -m fix"),
    "git branch --delete --force": ("git branch -D x|git branch -df x", "git branch -d x"),
    "git branch -D": ("git branch -D x|git branch --delete -f x", "git branch -d x"),
    "git stash {drop,clear}": ("git stash drop|git stash clear", "git stash push -m drop"),
    "git add .": ("git add .|git add -v ./", "git add a.py|git add ./a"),
    "npm test": (
        "npm run -s test|npm t|npm --prefix web run-script test|npm test -- -u",
        "npm run test:e2e|npm install test|npm run lint test",
    ),
    "npm install": ("npm i x|npm add x", "npm run install|pnpm install"),
    "yarn run lint": ("yarn lint|yarn workspace api lint", "yarn add lint"),
    "pip install": (
        "pip3 install x|python -m pip install x|python3.12 -u -m pip -q install x",
        "uv pip install x|pip show install|pipx install x|python x.py -m pip install",
    ),
    "make lint": ("make fmt lint|make -C web -j4 lint", "make -C lint all|make linter"),
    "rm -rf": ("rm -fr x|rm -R x --force|Remove-Item -Recurse -Force x", "rm -f x|rm -- -rf"),
    "pytest": (
        "uv run --with x pytest|docker compose -f a.yml exec -T web pytest|rtk pytest"
        "|docker run --rm -v a:b image pytest|kubectl exec -n a pod -- pytest|timeout 5 pytest",
        "command -v pytest|docker compose exec pytest ls|pip install pytest",
    ),
    "docker compose down -v": (
        "docker-compose down --volumes|docker compose -f a.yml down -v",
        "docker compose down|docker compose logs down -v",
    ),
    "go test -race": ("go test --race ./...", "go test -run race|go test -trace x"),
    "kubectl delete -n prod": (
        "kubectl --namespace=prod delete pod x|kubectl delete pod x -n prod",
        "kubectl -n dev delete pod prod|kubectl -n prod get delete",
    ),
    "deploy --env prod": (
        "./deploy --env=prod|deploy -v --env prod",
        "deploy --env dev|deploy prod",
    ),
    "gradle publish": ("./gradlew clean publish", "gradle build"),
}


def matches(pattern, command):
    commands = line(command).commands
    return any(pattern_matches(one, c) for one in compile_pattern(pattern) for c in commands)


@pytest.mark.parametrize("pattern", CASES)
def test_every_spelling_matches_and_nothing_else(pattern):
    wanted, unwanted = (lines.split("|") for lines in CASES[pattern])
    assert [command for command in wanted if not matches(pattern, command)] == []
    assert [command for command in unwanted if matches(pattern, command)] == []


@pytest.mark.parametrize("pattern", CASES)
def test_the_index_can_find_a_pattern_by_its_program(pattern):
    patterns = marshal.loads(marshal.dumps(compile_pattern(pattern)))
    for command in CASES[pattern][0].split("|"):
        programs = [layer[0] for one in line(command).commands for layer in one.layers]
        assert globs.any_match([program_of(one) for one in patterns], programs)


@pytest.mark.parametrize("text", ["", "--force", "a && b", "a | b", "a > b", "A=1 b"])
def test_what_is_not_one_command_is_refused(text):
    with pytest.raises(ValueError, match="`"):
        compile_pattern(text)


@given(st.permutations(["-a", "--no-verify", "-m x", "--author=me", "a.py"]), st.integers(0, 5))
def test_order_does_not_matter_and_nothing_asked_for_may_be_missing(parts, kept):
    whole, part = (" ".join(["git commit", *some]) for some in (parts, sorted(parts[:kept])))
    assert matches(part, whole)
    assert matches(whole, part) == (kept == len(parts))


@given(st.lists(st.text("ab-=*{,}'", max_size=4), max_size=5), st.sampled_from(["git", "x", "go"]))
def test_noise_is_refused_or_read(words, program):
    text = " ".join([program, *words])
    try:
        assert matches(text, text) in (True, False)
    except ValueError:
        with pytest.raises(ValueError, match=r"\w"):
            compile_pattern(text)
