"""Rows in columns."""

import sys

from cuecard.commands.output import table

ROWS = [("a-long-name", "one two three four five six", 1), ("日本", "e\u0301\nb", 22)]


def test_in_a_pipe_a_row_is_one_line_and_the_columns_line_up(capsys):
    table(("Name", "About", "N"), ROWS)
    assert capsys.readouterr().out.splitlines() == [
        "Name         About                        N",
        "a-long-name  one two three four five six  1",
        "日本         e\u0301 b                          22",
    ]


def test_in_a_terminal_the_widest_column_is_wrapped(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setenv("NO_COLOR", "1")
    table(("Name", "About", "N"), ROWS)
    assert capsys.readouterr().out.splitlines()[1:3] == [
        "a-long-name  one two three  1",
        "             four five six",
    ]
