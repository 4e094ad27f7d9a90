"""`syntax` patterns as people write them, in each language."""

import pytest

from cuecard.workspace import syntax
from tests.support import cli, cli_json, reminder

FILES = {
    "c": "int f() {\n…\n}",
    "cpp": "int f() {\n…\n}",
    "cs": "class A { void F() {\n…\n} }",
    "css": "a {\n…\n}",
    "ex": "def f do\n…\nend",
    "go": "package m\nfunc f() {\n…\n}",
    "hs": "f = …\n",
    "html": "<div>…</div>",
    "java": "class A { void f() {\n…\n} }",
    "js": "function f() {\n…\n}",
    "json": "{…}",
    "kt": "fun f() {\n…\n}",
    "lua": "function f()\n…\nend",
    "php": "<?php\nclass A {\n…\n}",
    "py": "def f():\n    …\n",
    "rb": "def f\n…\nend",
    "rs": "fn f() {\n…\n}",
    "scala": "object A { def f() = {\n…\n} }",
    "sh": "f() {\n…\n}",
    "swift": "func f() {\n…\n}",
    "ts": "function f() {\n…\n}",
    "tsx": "function f() {\n…\n}",
    "yml": "a:\n  …\n",
}
# The pattern, code that it matches, and code that it does not.
CASES = [
    ("c", "printf($$$)", 'printf("a", 1);', 'sprintf(a, "printf(1)");'),
    ("c", "printf($$$)", 'int n = printf("a");', "int printf(const char *, ...);"),
    ("c", "free($A)", "free(p);", "free(p, q);"),
    ("c", "if ($A) { $$$ }", "if (a) { g(); }", "while (a) { g(); } // if"),
    ("cpp", "std::move($A)", "g(std::move(a));", "g(my::move(a));"),
    ("cpp", "catch (...) { $$$ }", "try {} catch (...) { g(); }", "try {} catch (E e) { g(); }"),
    ("cs", "Console.WriteLine($$$)", "Console.WriteLine(1);", "Console.Write(1);"),
    ("cs", "async void $F() { $$$ }", "} async void G() { g();", "} async Task G() { g();"),
    ("cs", "catch { }", "try { g(); } catch { }", "try { g(); } catch { h(); }"),
    ("css", "float: left", "float: left;", "float: right;"),
    ("css", "rgb($$$)", "color: rgb(1, 2, 3);", "color: rgba(1, 2, 3, 0);"),
    ("ex", "IO.inspect($$$)", "IO.inspect(a)", "IO.puts(a)"),
    ("go", "fmt.Println($$$)", 'fmt.Println("a", 1)', "// fmt.Println(1)\nfmt.Printf(a)"),
    ("go", "fmt.Println($A)", "fmt.Println(a)", "fmt.Println(a, b)"),
    ("go", "os.Args", "g(os.Args)", "g(my.Args)"),
    ("go", "Insecure: true", "g(T{Insecure: true})", "g(T{Insecure: false})"),
    ("hs", "head $A", "head xs", "tail head"),
    ("html", 'style="$A"', '<a style="x">a</a>', '<a title="style">a</a>'),
    ("java", "System.out", "System.out.println(1);", "System.err.println(1);"),
    ("java", "catch ($T $E) { }", "try {} catch (E e) { }", "try {} catch (E e) { g(); }"),
    ("js", "catch ($E) {}", "try { g() } catch (e) {}", "try { g() } catch (e) { h() }"),
    ("js", "class $A", "class B {}", "g('class B')"),
    ("json", '"$A": "latest"', '"a": "latest"', '"latest": "1"'),
    ("kt", "println($$$)", "println(1)", "g(println)"),
    ("lua", "#$A", "g(#a)", "g(-a)"),
    ("php", "var_dump($$$)", "function f() { var_dump($a); }", "function var_dump($a) {}"),
    ("php", "global $A", "function f() { global $a; }", "function f() { $global = 1; }"),
    ("php", "public function $F() { $$$ }", "public function f() { g(); }", "public $function;"),
    ("py", "shell=True", "run(a, shell=True)", "run(a, shell=False)"),
    ("py", "except: $$$", "try: g()\n    except: pass", "try: g()\n    except E: pass"),
    ("py", "if $A == None:", "if a == None: g()", "if a is None: g()"),
    ("py", "def $F($A, $B)", "def g(a, b): pass", "def g(a): pass"),
    ("rb", "verify: false", "g(verify: false)", "g(verify: true)"),
    ("rs", "$A.unwrap()", "let x = a.unwrap();", "let x = a.unwrap_or(1);"),
    ("rs", "Box<dyn $T>", "let a: Box<dyn E> = g();", "let a: Box<E> = g();"),
    ("scala", "case _ => $A", "a match { case _ => 1 }", "a match { case 1 => 1 }"),
    ("sh", "rm -rf $A", "rm -rf x", "echo rm -rf x"),
    ("swift", "try! $A", "let x = try! g()", "let x = try? g()"),
    ("ts", "any", "let a: any", "let a: many"),
    ("ts", "$A: any", "let a: any", "let a: string // any"),
    ("tsx", "style={$A}", "return <a style={s} />", "return <a id={style} />"),
    ("yml", "image: $A", "image: x", "name: image"),
]


def described(ending, pattern):
    path = f"path_pattern: '{ending}', " if ending else ""
    reminder("r", f"per: each\ntriggers: [{{{path}syntax: '{pattern}'}}]")


@pytest.mark.parametrize(("ending", "pattern", "code", "other"), CASES)
def test_a_pattern_needs_no_code_around_it(ending, pattern, code, other):
    texts = (FILES[ending].replace("…", one) for one in (code, other))
    assert [bool(syntax.matches(pattern, f"a.{ending}", text)) for text in texts] == [True, False]
    assert syntax.why_never(pattern, [f"*.{ending}"]) == ""


@pytest.mark.parametrize(
    ("path", "pattern", "code"),
    [("a.go", "fmt.Println($$$)", 'fmt.Println("a")'), ("a.c", "printf($$$)", 'printf("a");')],
)
def test_a_reminder_fires_on_a_fragment_too(path, pattern, code):
    described("", pattern)
    assert cli("check", "--strict").exit_code == 0
    assert cli_json("why", "--no-builtins", "--path", path, "--content", code)["fired"] == ["r"]


@pytest.mark.parametrize(
    ("ending", "pattern", "cause"),
    [
        ("*.py", "print($$$", "not one whole piece of python code"),
        ("*.{js,ts}", "a(); b()", "not one whole piece of javascript or typescript code"),
        ("*.rs", ".unwrap()", "not one whole piece of rust code"),
        ("*.json", '"private": $A', "not one whole piece of json code"),
        ("*.vue", "alert($$$)", "no parser reads .vue files"),
        ("src/**", "print($$$))", "not one whole piece of code"),
        ("", "print($$$))", "not one whole piece of code"),
    ],
)
def test_check_reports_a_pattern_that_cannot_match(ending, pattern, cause):
    described(ending, pattern)
    (problem,) = cli_json("check")
    assert (problem["line"], problem["severity"]) == (4, "warning")
    assert f"'{pattern}' cannot match" in problem["cause"]
    assert cause in problem["cause"]


@pytest.mark.parametrize("ending", ["*.{py,java,vue}", "src/**", "*.[jt]s", "@code"])
def test_one_language_that_can_read_a_pattern_is_enough(ending):
    described(ending, "catch (E $E) {}")
    assert cli_json("check") == []
