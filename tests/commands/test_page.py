"""The page of `replay`, `prove` and `stats`, in a real browser."""

import json
import os
import random
import re
import string
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from cuecard.evidence.masking import MASK, masked
from tests.conftest import program
from tests.support import cli, cli_json, hook, reminder, todos, write
from tests.workspace.test_prove import NO_PRINT, commit, git, history


def session(name, *steps):
    """A step is a prompt, an answer in a list, or a call: (tool, args[, result[, failed]])."""
    lines = []
    for number, step in enumerate(steps):
        if isinstance(step, str):
            lines.append({"type": "user", "cwd": "/app", "message": {"content": step}})
        elif isinstance(step, list):
            answer = {"content": step[0], "stop_reason": "end_turn"}
            lines.append({"type": "assistant", "message": answer})
        else:
            tool, args, output, failed = step + (f"ok {number}", False)[len(step) - 2 :]
            use = {"type": "tool_use", "id": str(number), "name": tool, "input": args}
            result = {"type": "tool_result", "tool_use_id": str(number), "content": output}
            lines.append({"type": "assistant", "message": {"content": [use]}})
            lines.append({"type": "user", "message": {"content": [{**result, "is_error": failed}]}})
    return write(f"sessions/{name}.jsonl", "".join(json.dumps(line) + "\n" for line in lines))


def bash(command, *result):
    return ("Bash", {"command": command}, *result)


def reads(count):
    return [("Read", {"file_path": f"/app/{number}.txt"}) for number in range(1, count + 1)]


@pytest.fixture(scope="module")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def show(browser):
    """Opens the page of the sessions so far. It may neither fail nor load anything."""
    page, trouble = browser.new_page(), []
    page.on("pageerror", trouble.append)
    page.on("request", lambda one: one.url.startswith("file:") or trouble.append(one.url))

    def show(address="", command="replay sessions", status=0):
        result = cli(*command.split(), "--no-builtins", "--html")
        assert (result.exit_code, result.stdout) == (status, "")
        page.goto("about:blank")
        page.goto(Path(f"{command.split()[0]}.html").resolve().as_uri() + address)
        return page

    yield show
    page.close()
    assert trouble == []


def focused_step(page):
    return page.locator(".row:focus-within .step").text_content()


def test_a_cue_says_why_and_its_row_opens_to_the_call_and_the_result(show):
    reminder("force", "triggers: [{event: before_tool, command: 'git push --force'}]")
    line = "echo filler; " * 900 + "git push --force origin main; " + "echo more; " * 900
    session("a", "Ship it.", ("Bash", {"command": line, "timeout": 5}, "rejected", True))
    page = show()
    card = page.locator(".cue").text_content()
    for told in ("Before the call", "Holds the call", "git push --force", "reminders/force.md"):
        assert told in card
    expect(page.locator(".call .badges span")).to_have_text(["held", "failed"])
    page.locator(".call summary").click()
    expect(page.locator(".detail dt")).to_have_text(["command", "timeout", "result"])
    expect(page.locator(".detail mark")).to_contain_text("git push --force")
    expect(page.locator(".result dd")).to_have_text("rejected")
    assert len(page.locator(".detail").text_content()) < 4000


def test_stops_and_the_plan(show):
    plan = ("TodoWrite", {"todos": todos("pending", "pending", "pending")})
    last = ("TodoWrite", {"todos": todos("blocked", "blocked", "cancelled")})
    session("a", "Go.", plan, ["Done."], "Go on.", *reads(1), ["Which one?"], "Neither.", last)
    page = show()
    expect(page.locator(".stop .badges")).to_have_text(["sent back", "let go"])
    expect(page.locator(".stop .aside-note")).to_contain_text("asks the person")
    expect(page.locator("aside")).to_contain_text("2 blocked, 1 cancelled")
    expect(page.locator("aside .items li")).to_contain_text(["Step 1", "Step 2", "Step 3"])
    expect(page.locator(".chart")).to_contain_text("tool calls")
    expect(page.locator(".chart circle").last).to_have_text("Call 3: 2 blocked, 1 cancelled")


def test_text_is_shown_as_it_was_and_never_as_markup(show):
    markup = "</script><img src=x onerror=document.title='changed'> $data"
    commands = ["sed 's/</\\&lt;/g' a", "if true\nthen\n  ls\nfi"]
    others = [bash("ls \u202etxt.sh"), ("write_stdin", {"session_id": 24077, "chars": ""})]
    session("a", markup, *map(bash, commands), *others)
    page = show()
    shown = [markup, *commands, "ls ‹U+202E›txt.sh", 'session_id=24077 chars=""']
    assert page.locator(".text").all_inner_texts() == shown
    assert page.title() == "cuecard replay"


def test_the_overview_leads_to_evidence_and_back(show):
    reminder("often", "cooldown: 0\ntriggers: [{kind: read}]")
    reminder("rare", "triggers: [{path_pattern: '3.txt'}]")
    session("a", "The quiet one", bash("ls"))
    session("b", "The busy one", *reads(3))
    page = show()
    expect(page.locator(".ranked b")).to_have_text(
        ["often", "rare", "The busy one", "The quiet one"]
    )
    page.get_by_role("link", name="rare").click()
    page.get_by_role("link", name="3.txt").click()
    expect(page.locator(".linked .result")).to_contain_text("ok 3")
    page.get_by_label("Session", exact=True).select_option("1")
    expect(page.locator("h1")).to_have_text("The quiet one")
    for move in (page.go_back, page.reload):
        move()
        expect(page.locator("h1")).to_have_text("The busy one")
        expect(page.get_by_label("Session", exact=True)).to_have_value("2")
        assert focused_step(page) == "3"


def test_a_broken_rule_leads_to_its_evidence(show):
    write("STYLE.md", "# Rules\n\n- Always run `make lint` before committing.\n")
    reminder("hello", "triggers: [{event: start}]")
    edit = ("Edit", {"file_path": "/app/a.py"})
    session("a", "Go.", edit, bash("make lint"), bash("git commit -m kept"))
    session("b", "Go.", edit, bash("git commit -m broken"), bash("ls"))
    (learned,) = cli_json("learn", "STYLE.md", "--history", "sessions")
    assert (learned["broken"], learned["occasions"]) == (1, 2)
    page = show()
    for told in ("broken 1 of 2 times", "STYLE.md:3", "in 1 of 2 sessions"):
        expect(page.locator(".rules a")).to_contain_text(told)
    page.locator(".rules a").click()
    page.get_by_role("link", name="git commit -m broken").click()
    expect(page.locator(".linked .text")).to_have_text("git commit -m broken")
    expect(page.locator(".linked .aside-note")).to_contain_text("make lint")
    expect(page.locator(".breaks")).to_contain_text("Broken 1 time: step 2")
    expect(show("#session=1").locator("aside")).to_contain_text("No rule was broken")


def test_only_a_reminder_that_is_there_can_be_broken(show):
    write("AGENTS.md", "- Never run `git stash`.\n")
    session("a", "Go.", bash("git stash"))
    for address in ("#overview", "#session=1"):
        expect(show(address).locator("main")).to_contain_text("cuecard learn would show which")
    (learned,) = cli_json("learn")
    page = show("#overview")
    expect(page.locator(".rules .tag")).to_have_text("broken 1 time")
    expect(page.locator("main")).not_to_contain_text("would show which")
    cli("mute", learned["name"])
    expect(show("#overview").locator(".rules")).to_have_count(0)


def test_the_broken_rules_are_those_that_learn_finds(show):
    rules = (
        "Never run `git stash`.",
        "Don't commit unless asked.",
        "Read `docs/design.md` before changing `api/`.",
        "Run `make test` before you finish.",
        "Do not edit `gen/`.",
    )
    write("AGENTS.md", "".join(f"- {rule}\n" for rule in rules))
    write("docs/design.md", "")
    edit = ("Edit", {"file_path": "/app/api/a.py"})
    session("a", "Go.", edit, bash("git stash"), bash("git push"), ["Done."])
    cli("learn")
    learned = cli_json("learn", "--history", "sessions")
    broken = {one["name"] for one in learned if one["broken"]}
    assert 2 < len(broken) < len([one for one in learned if one["name"]])
    shown = show("#overview").locator(".rules .wide").all_inner_texts()
    assert {text.split(" · ")[0] for text in shown} == broken


def test_prove_shows_verdicts_and_commits_without_any_session(show):
    key = "ghp_" + made_up(36)
    git("init", "-q")
    git("config", "user.name", "Ada")
    git("config", "user.email", "ada@example.com")
    history(6, [1, 2])
    commit({"app.py": "print(1)\n"}, f"<b>Use</b> {key}")
    reminder("a-stray", "triggers: [{path_pattern: 'nowhere/*.rs'}]")
    reminder("no-print", NO_PRINT)
    page = show(command="prove", status=1)
    expect(page.locator(".heading")).to_contain_text("7 commits and 0 sessions")
    noisy, stray = page.locator(".ranked > li").all()
    short_hash = git("rev-parse", "HEAD")[:8]
    for told in ("noisy", "3 of the 7 commits", f"<b>Use</b> {MASK}", short_hash, "older than"):
        expect(noisy).to_contain_text(told)
    for told in ("untried", "nowhere/*.rs matches no file"):
        expect(stray).to_contain_text(told)
    expect(page.get_by_label("Session", exact=True)).to_be_hidden()
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


@pytest.mark.parametrize("shadow", ["true", "false"])
def test_a_sample_of_prove_leads_into_its_session(show, shadow):
    reminder("hello", "triggers: [{event: start}]")
    reminder("make", f"shadow: {shadow}\ntriggers: [{{event: before_tool, command: make}}]")
    session("a", "Go.", *reads(60), bash("make all"), bash("ls"))
    page = show(command="prove make --history sessions")
    page.get_by_role("link", name="make all").click()
    expect(page.locator(".linked .text")).to_have_text("make all")
    expect(page.locator(".linked .cue")).to_be_in_viewport(ratio=1)
    expect(page.locator(".linked .cue")).to_contain_text("shadow" if shadow == "true" else "Holds")


def test_prove_and_stats_say_when_there_is_nothing(show):
    expect(show(command="prove").locator("main")).to_contain_text("no reminder to prove")
    expect(show(command="stats").locator("main")).to_contain_text("No reminder has fired yet")


def test_stats_shows_heeded_and_overridden_from_a_log_or_pooled_logs(show):
    reminder("make", "triggers: [{event: before_tool, command: make}]")
    reminder("unused")
    for number in range(6):
        for command in ("make", "make" if number else "ls"):
            call = {"tool_name": "Bash", "tool_input": {"command": command}}
            hook("claude-code", "PreToolUse", session=f"s{number}", **call)
        hook("claude-code", "Stop", session=f"s{number}")
    write("team/laptop.jsonl", cli("stats", "--export").stdout)
    for command in ("stats", "stats team"):
        page = show(command=command)
        expect(page.locator(".heading")).to_contain_text("6 sessions")
        expect(page.locator(".figures dd")).to_have_text(["6", "6", "1", "5"])
        expect(page.locator(".ranked b")).to_have_text(["make"])
        expect(page.locator(".cells")).to_contain_text("Heeded1Overridden5")
        expect(page.locator(".ranked .tag")).to_have_text("mostly overridden")
    assert cli("stats", "--export", "--html").exit_code == 2


@pytest.mark.parametrize("command", ["replay", "prove", "stats"])
def test_what_follows_html_is_never_overwritten_unless_it_is_a_page(command):
    reminder("some")
    path = session("a", "Go.", bash("ls"))
    before = path.read_text()
    cli(command, "--html", path)
    Path(f"{command}.html").unlink(missing_ok=True)
    Path(f"{command}.html").symlink_to(path.resolve())
    assert cli(command, "--html", "some" if command == "prove" else path).exit_code == 0
    assert (path.read_text(), os.stat(f"{command}.html").st_mode & 0o777) == (before, 0o600)


def test_a_learned_reminder_has_its_rule_as_its_why(show):
    write("AGENTS.md", "# Rules\n\n## Git\n\n- Never run `git stash`.\n")
    session("a", "Go.", bash("git stash"))
    assert cli("learn").exit_code == 0
    expect(show().locator(".cue dd").first).to_have_text("Never run git stash. (AGENTS.md:5)")


def test_the_keyboard(show):
    reminder("some", "cooldown: 0\ntriggers: [{path_pattern: '{5,150,180}.txt'}]")
    session("a", "Go.", *reads(300), bash("make", "no rule", True))
    page = show()
    page.locator("[data-row='100']").evaluate("row => row.scrollIntoView()")
    steps = []
    for key in "jjjkkk":
        page.keyboard.press(key)
        steps.append(focused_step(page))
    assert steps == ["150", "180", "180", "150", "5", "5"]
    page.keyboard.press("Enter")
    expect(page.locator(".linked .result")).to_be_visible()
    page.keyboard.type("/failed")
    expect(page.locator(".row:visible .text")).to_have_text(["make"])
    page.keyboard.press("Escape")
    expect(page.get_by_role("searchbox")).not_to_be_focused()
    page.reload()
    expect(page.locator(".row:visible .text")).to_have_text(["make"])


def test_clearing_a_filter_keeps_the_place(show):
    reminder("some", "triggers: [{path_pattern: '250.txt'}]")
    session("a", "Go.", *reads(300))
    page = show()
    page.locator("[data-row='100']").evaluate("row => row.scrollIntoView({block: 'center'})")
    page.keyboard.type("/zz")
    page.keyboard.press("Backspace")
    page.keyboard.press("Backspace")
    expect(page.locator("[data-row='100']")).to_be_in_viewport()
    page.get_by_role("button", name="some").click()
    page.locator(".row:visible summary").click()
    page.get_by_role("button", name="✕").click()
    expect(page.get_by_role("status")).to_have_text("301 rows")
    expect(page.locator(".cue")).to_be_in_viewport()


def test_a_link_into_a_long_session_lands_on_its_row(show):
    session("a", *(bash(f"echo {number}\n" * 4) for number in range(1100)))
    page = show("#session=1&row=900")
    settle(page)
    assert page.locator(".linked").bounding_box()["y"] == pytest.approx(720 / 4, abs=2)


PHONE, DESKTOP = {"width": 375, "height": 667}, {"width": 1280, "height": 720}


def settle(page):
    for _ in range(8):
        page.evaluate("new Promise(requestAnimationFrame)")


def test_a_session_says_that_it_has_no_cues_and_no_plan(show):
    session("a", "Go.", bash("ls"))
    session("b", "Go.", ("TodoWrite", {"todos": todos("pending")}), ["Done."])
    expect(show("#session=1").locator("aside h2")).to_have_text(
        ["No rules learned", "No cues", "No plan"]
    )
    expect(show("#session=2").locator("aside h2")).to_have_text(
        ["No rules learned", "Reminders", "Plan at the end"]
    )


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
@pytest.mark.parametrize("before", [30, 1100])
def test_a_link_lands_on_its_cue_and_back_returns_to_the_place(show, size, before):
    for name in ("first", "second", "third"):
        reminder(name, "triggers: [{command: make}]", f"{name} words. " * 25)
    tall = bash("make all\n" + "echo more\n" * 80, "line\n" * 200)
    session("a", "Go.", *reads(before), tall, *reads(60))
    page = show("#reminder=third")
    page.set_viewport_size(size)
    page.get_by_role("link", name="make all").click()
    card = page.locator(".cue", has_text="third words")
    settle(page)
    expect(card).to_be_in_viewport(ratio=1)
    for _ in range(2):  # the second time, the address is the same already
        page.get_by_title(f"Step {before + 1}: third").click()
        settle(page)
        expect(card).to_be_in_viewport(ratio=1)

    page.locator(f"[data-row='{before + 20}'] summary").click()
    later = page.locator(f"[data-row='{before + 40}']")
    later.evaluate("row => row.scrollIntoView({block: 'center'})")
    settle(page)
    place = later.bounding_box()["y"]
    page.evaluate("location.hash = 'overview'")
    for moves in ([page.go_back], [page.go_back, page.go_forward]):
        for move in moves:
            move()
            settle(page)
        assert later.bounding_box()["y"] == pytest.approx(place, abs=2)
        expect(page.locator(".linked .result")).to_be_visible()


def test_a_cue_on_a_prompt_or_an_answer_has_its_step(show):
    reminder("asked", "triggers: [{event: prompt}]")
    reminder("ended", "triggers: [{event: stop}]")
    session("a", "Go.", *reads(2), ["Done."])
    steps = show().locator(".cued .step")
    expect(steps).to_have_text(["0", "2"])
    expect(steps.last).to_have_css("opacity", "1")


URL = "https://example.com/" + "some/long/path/" * 9 + "issues/42"


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        (f"Fix {URL} please", r"^Fix https://example\.com/\S+…\S+/issues/42 please$"),
        (f"Fix <{URL}> and {URL}", r"^Fix <https:\S+/42> and https:\S+/42$"),
        (f"Fix {URL[:70]} please", f"^Fix {URL[:70]} please$"),
        ("word " * 40, r"^(word ){17}word…$"),
        ("直" * 200, "^直{44}…直{44}$"),
    ],
)
def test_a_title_keeps_its_content(show, prompt, title):
    session("a", prompt)
    expect(show().locator("h1")).to_have_text(re.compile(title))


def test_a_ranking_is_sorted_by_keyboard_and_stays_so(show):
    reminder("often", "cooldown: 0\ntriggers: [{kind: read}]")
    reminder("wordy", "triggers: [{path_pattern: '2.txt'}]", "word " * 90)
    session("a", "The long one", *[bash("ls")] * 5)
    session("b", "The busy one", *reads(3))
    page = show()
    page.get_by_label("Sort reminders by").press("End")
    page.get_by_label("Sort sessions by").press_sequentially("Calls")
    order = ["wordy", "often", "The long one", "The busy one"]
    expect(page.locator(".ranked b")).to_have_text(order)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("The long one")
    page.go_back()
    expect(page.locator(".ranked b")).to_have_text(order)
    expect(page.get_by_role("link", name="The long one")).to_be_focused()


def test_on_a_phone_a_filter_is_seen_to_work(show):
    reminder("some", "triggers: [{path_pattern: '40.txt'}]")
    session("a", "Go.", ("TodoWrite", {"todos": todos(*["pending"] * 12)}), *reads(50))
    page = show()
    page.set_viewport_size(PHONE)
    expect(page.get_by_role("status")).not_to_be_in_viewport()
    page.get_by_role("button", name="some").click()
    expect(page.get_by_role("status")).to_be_in_viewport()
    expect(page.locator(".cue:visible")).to_be_in_viewport(ratio=1)


def test_a_phone_in_light_and_dark(show):
    reminder("any", "triggers: [{kind: shell}]", "word" * 100)
    session("long-name-" * 12, "x" * 300, bash("ls " + "a/" * 200), ("mcp__" + "t" * 70, {}))
    page = show()
    page.set_viewport_size({"width": 340, "height": 700})
    for address in ("#overview", "#reminder=any", "#session=1&row=2", "#session=9"):
        page.goto(page.url.partition("#")[0] + address)
        page.reload()
        assert page.evaluate("document.documentElement.scrollWidth") == 340, address
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def made_up(length, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(letters, k=length))


def test_the_file_is_private_holds_no_key_and_follows_no_link():
    key = "ghp_" + made_up(36)
    reminder("echo", "triggers: [{kind: shell}]", "You ran ${command}.")
    login = ("login", {"user": "me", "token": "sesame"}, "welcome, sesame")
    path = session("a", f"Use {key}", bash(f"gh auth {key}", f"{'line ' * 298}{key} " * 9), login)
    Path("replay.html").symlink_to(write("precious.txt", "mine"))
    result = cli("replay", path, "--html")
    text = Path("replay.html").read_text()
    assert [part for part in (key[4:12], key[-8:], "sesame") if part in text] == []
    assert (Path("precious.txt").read_text(), os.stat("replay.html").st_mode & 0o777) == (
        "mine",
        0o600,
    )
    assert "before you share" in result.stderr


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("run({})", "sk-ant-api03-" + made_up(60)),
        ("id: {}", "AKIA" + made_up(16, string.ascii_uppercase)),
        ("see {} here", made_up(40)),
        ("export DB_PASSWORD={}", "swordfish"),
        ("API_KEY={}", made_up(32, "0123456789abcdef")),
        ('{{"accessToken": "{}"}}', "abcd-efgh"),
        ('{{\\"client_secret\\": \\"{}\\"}}', "abcd-efgh"),
        ("psql postgres://app:{}@db/app", "p@ss"),
        ("curl -H 'Authorization: Bearer {}'", "abc123def456"),
        ("login --password {} -v", "swordfish"),
        ("-----BEGIN RSA PRIVATE KEY-----{}-----END", "\nabc\ndef\n"),
        ("-----BEGIN OPENSSH PRIVATE KEY-----{}", "\nabc\ncut short"),
        ("use {} here", "dop_v1_" + made_up(64, "0123456789abcdef")),
        ("é😀\ud800 {} é", "shpat_" + made_up(32, "0123456789abcdef")),
        ("curl -u admin:{} https://example.com", "swordfish"),
        ("redis://:{}@cache:6379/0", "a/b#c"),
        ("mysql -p{} shop", "SECRET"),
        ("mysql -u root \\\n  -p{} shop", "SECRET"),
        ('headers={{"Authorization": "Bearer {}"}}', "abc.def-123"),
        ("see ya29.{} here", f"{made_up(20)}-{made_up(25)}_{made_up(22)}"),
        ("TOKEN_URL=https://example.com/?password={}", "ab.cd"),
        ("docker exec db mysqldump -uroot -p'{}' shop", "two words"),
        ("sshpass -p {} ssh -p 2222 host", "swordfish"),
        ("docker login -u me -p {} registry", "swordfish"),
        ("redis-cli -h cache -a {} ping", "swordfish"),
        ("SECRET_KEY_BASE={}", made_up(128, "0123456789abcdef")),
        ("  secret_key_base: {}", made_up(128, "0123456789abcdef")),
        ("SECRET_KEY_BASE={}", "ab/cd+ef1234"),
        ("db_pass={}", "swordfish"),
        ("DB_PASSWORD_PROD={} make", "swordfish"),
        ("  POSTGRES_PASSWORD: {}\n  POSTGRES_DB: shop", "word"),
        ("  password: {}", "word"),
        ("PGPASSWORD={} psql", "1234"),
        ("API_TOKEN={}", "4096123412"),
        ("kubectl create secret generic db --from-literal=password={}", "swordfish"),
        ("Server=db;Password={};User Id=sa", "word"),
        ("CREATE USER app WITH PASSWORD '{}';", "swordfish"),
        ("aws configure set aws_secret_access_key {}", made_up(32, "0123456789abcdef")),
    ],
)
def test_what_looks_like_a_secret_is_masked(around, secret):
    assert masked(around.format(secret)) == around.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "git show " + made_up(40, "0123456789abcdef"),
        "token = read_token(path)",
        "GH_TOKEN=$CI_TOKEN make",
        "func TestSyncHandlesHTTP2ErrorsWhenRemoteIsV2(t *testing.T)",
        "src/main/java/com/Example/Billing/InvoiceV2Controller",
        "task-management-service-deployment-2",
        "max_tokens: 4096",
        "password: str",
        "--api-token string   the token to use",
        "/var/folders/x7/k2j4h5g6f7d8s9a0q1w2e3r40000gn/T/build",
        'rows.sort(sort_key="name")',
        "max_token=4096",
        "MAX_TOKEN=4096",
        "mysql -u root -p shop",
        "mysql -P3306 -p$DB_PASSWORD shop && mkdir -pv out",
        "docker run --name mysql -p3306:3306 image",
        "ssh -p 2222 host",
        "run-2026-02-04T22-38-01-3f2b8c1e-9d4a-4b7e-8f21-0c5d6e7a8b9c.jsonl",
        "mysql shop\nmkdir -pv out",
        "docker login --password-stdin -u me",
        "POSTGRES_PASSWORD: ${DB_PASSWORD}",
        "POSTGRES_PASSWORD_FILE=/run/secrets/db",
        "TOKEN_URL=https://example.com/oauth",
        "TOKENIZER=bert",
        "token_type: bearer",
        "password: string;",
        "connect(password=password)",
        "the password is checked by the server",
        "http://localhost:3000/users/@me",
    ],
)
def test_ordinary_text_is_not_masked(text):
    assert masked(text) == text


def test_any_number_of_keys_is_masked():
    key = "shpat_" + made_up(32, "0123456789abcdef")
    assert masked(f"{key}\n" * 50_001) == f"{MASK}\n" * 50_001


@pytest.mark.parametrize(
    "piece",
    [
        *("a", " ", "A1b", "_KEY", "token=", "token=$", "token ", "token='", 'password="\\', "a="),
        *("://a:", "://:a/", "mysql ", "login -p", "curl -u ", "sk-", "eyJa.", "Bearer ", "/abc"),
        *("-----BEGIN ", "-----BEGIN PRIVATE KEY-----"),
    ],
)
def test_masking_takes_linear_time(piece):
    def cpu_seconds(length):
        start = time.thread_time()
        masked("token " + piece * (length // len(piece)))
        return time.thread_time() - start

    assert cpu_seconds(200_000) < 40 * cpu_seconds(20_000) + 0.2
