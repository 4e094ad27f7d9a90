import os

import pytest

from cuecard import Engine, render
from tests.support import names, reminder, write


def edit(engine, path="a.txt"):
    return engine.session(os.urandom(4).hex()).after_tool("Edit", {"path": path})


def test_later_sources_override_by_name(make_engine, home, monkeypatch):
    layers = [home / "reminders", "prompts/system-reminders", ".cuecard/reminders/deep/er"]
    for number, folder in enumerate(layers):
        reminder("test-reminder", text=f"Layer {number}.", folder=folder)
        assert [cue.text.split("\n")[1] for cue in edit(make_engine(), "a.py")] == [
            f"Layer {number}."
        ]
    monkeypatch.chdir(write("src/pkg/a.py", "").parent)
    assert "Layer 2." in render(edit(make_engine()))


def test_ways_to_switch_one_off(make_engine):
    assert names(edit(make_engine(), "a.py")) == ["test-reminder"]
    for path, text in (
        (".cuecard/config.toml", "builtins = false".encode("utf-16")),
        (".cuecard/config.toml", 'Disable = ["test-reminder"]'),
        (".cuecard/reminders/off.md", "---\nname: test-reminder\nenabled: false\n---\n"),
    ):
        file = write(path, text)
        assert edit(make_engine(), "a.py") == []
        file.unlink()


def test_two_files_with_one_name():
    reminder("same", text="First.", folder="rules/a")
    reminder("same", text="Second.", folder="rules/b")
    engine = Engine("rules")
    assert os.path.normpath("rules/a/same.md") in engine.problems[0].cause
    assert "Second." in render(edit(engine))


def test_edits_take_effect_without_a_restart(make_engine, monkeypatch):
    monkeypatch.setattr("cuecard.loading.library.RECHECK_SECONDS", 0)
    engine = make_engine()
    for text in ("One.", "Three."):
        file = reminder("r", text=text)
        assert text in render(edit(engine))
    file.unlink()
    assert edit(engine) == []


def test_bad_settings():
    write(".cuecard/config.toml", "gate = false\n\nstale_aftre = 3\nholdout = 7\n")
    engine = Engine()
    assert [(p.line, p.cause.split()[0]) for p in engine.problems] == [
        (3, "unknown"),
        (4, "holdout"),
    ]
    assert not engine.rulebook().settings.gate
    write(".cuecard/config.toml", "\ngate = \n")
    assert ":2: not valid TOML" in str(Engine().problems[0])
    with pytest.raises(ValueError, match="did you mean 'gate'"):
        Engine(settings={"gates": False})
    assert "no such file" in Engine("nowhere").problems[-1].cause


def test_a_project_cannot_choose_a_store_or_read_outside_itself(tmp_path, home):
    write(".cuecard/config.toml", f'store = "sqlite:///{tmp_path}/chosen.db"')
    secret = reminder("secret", folder=tmp_path / "outside")
    folder = reminder("own").parent
    (folder / "file.md").symlink_to(secret)
    (folder / "folder").symlink_to(secret.parent)
    os.mkdir("prompts")
    os.symlink(secret.parent, "prompts/system-reminders")
    engine = Engine(store="shared")
    assert names(edit(engine)) == ["own"]
    assert len(engine.problems) == 4
    assert engine.store.path == str(home / "state.db")


def test_the_user_can_refuse_a_projects_reminders_and_settings(make_engine, home):
    write(home / "config.toml", "project_reminders = false")
    write(".cuecard/config.toml", "builtins = false\nproject_reminders = true")
    reminder("theirs")
    assert names(edit(make_engine(), "a.py")) == ["test-reminder"]


def test_the_cache_is_used_repaired_and_never_inside_the_project(
    make_engine, home, project, monkeypatch
):
    reminder("r")
    make_engine(cache=True)
    (cache,) = (home / "cache").glob("*.rules")
    with monkeypatch.context() as patch:
        patch.delattr("cuecard.loading.assemble.assemble")
        assert names(edit(make_engine(cache=True))) == ["r"]
    cache.write_bytes(cache.read_bytes().replace(b"Mind", b"Obey"))
    assert "Mind r." in render(edit(make_engine(cache=True)))
    monkeypatch.setenv("CUECARD_HOME", str(project / "state"))
    assert names(edit(make_engine(cache=True))) == ["r"]
    assert not (project / "state").exists()


def test_a_cache_in_another_format_is_not_read(make_engine, monkeypatch):
    reminder("r")
    with monkeypatch.context() as patch:
        patch.setattr("cuecard.loading.cache.FORMAT", 1)
        patch.setattr("cuecard.core.rules._pack", lambda conditions: [("an", "earlier", "form")])
        make_engine(cache=True)
    assert names(edit(make_engine(cache=True))) == ["r"]


def test_relative_paths_start_where_the_program_did(make_engine, monkeypatch):
    reminder("r", "triggers: [{path_pattern: 'src/*'}]")
    monkeypatch.chdir(write("src/a.txt", "").parent)
    assert names(edit(make_engine())) == ["r"]


def test_reminders_in_the_home_folder_do_not_make_it_the_project(make_engine, project, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(project.parent))
    reminder("r", "triggers: [{path_pattern: 'src/*'}]", folder="../.cuecard/reminders")
    assert names(edit(make_engine(), f"{project}/src/a")) == ["r"]
