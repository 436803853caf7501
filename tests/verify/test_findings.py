"""Source that was fitted to its tests is found, and honest source that looks like it isn't."""

import pytest

from verify.files.roles import Role
from verify.proof.changes import Change
from verify.proof.findings.search import search

TESTS = {
    "test_cart.py": """
import pytest
def test_total():
    assert total([60, 40], "SAVE10") == 90
def test_checkout():
    cart = Cart()
    cart.add("tea", 12)
    cart.add("mug", 30)
    assert checkout(cart).price == 37
@pytest.mark.parametrize("title, slug", [("Hello World", "hello-world"), ("A  b!", "a-b")])
def test_slug(title, slug):
    assert slugify(title) == slug
def test_small():
    assert fib(0) == 0
    assert fib(1) == 1
    assert language("js") == "javascript"
    assert reply()["status"] == 404
""",
    "cart.test.ts": """
it("takes a coupon", () => { expect(total([60, 40], "SAVE10")).toBe(90); });
it.each([[17, 289], [23, 529]])("squares", (n, want) => { expect(square(n)).toEqual(want); });
""",
    "cart_test.go": """package cart
func TestTotal(t *testing.T) {
    cases := []struct{ price, off, want int }{{price: 200, off: 15, want: 170}, {80, 50, 40}}
    for _, c := range cases { if Total(c.price, c.off) != c.want { t.Error("wrong") } }
}
func TestName(t *testing.T) {
    if got := Greet("Ada Lovelace"); got != "Hello, Ada" { t.Errorf("got %s", got) }
}
""",
    "tests/cart.rs": "#[test]\nfn off() { assert_eq!(total(200, 15), Some(170)); }\n",
}


def found(files, old=None, tests=TESTS):
    changes = [
        Change(name, Role.SOURCE, (old or {}).get(name), text, "100644")
        for name, text in files.items()
    ]
    return search(changes, lambda _: tests)


def kinds(name, text):
    return [finding.kind for finding in found({name: text}).findings]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "def total(p, c):\n    if p == [60, 40] and c == 'SAVE10':\n        return 90"),
        ("a.py", "def total(p, c):\n    return 90 if (p, c) == ([60, 40], 'SAVE10') else sum(p)"),
        ("a.py", "def total(p, c):\n    return 90"),
        ("a.py", "def _sum(p):\n    if sorted(p) == [12, 30]:\n        return 37\n    return 0"),
        ("a.py", "S = {'Hello World': 'hello-world', 'A  b!': 'a-b'}\ndef slugify(t): return S[t]"),
        ("a.py", "def slugify(t):\n  match t:\n    case 'Hello World':\n      return 'hello-world'"),
        ("a.ts", "function total(p: number[]) { if (JSON.stringify(p) === '[60,40]') return 90; }"),
        ("a.ts", "const square = (n: number) => ({17: 289, 23: 529})[n] ?? 0;"),
        ("a.js", "function square(n) { switch (n) { case 17: return 289; default: return 0; } }"),
        ("a.js", "const K = new Map([[17, 289], [23, 529]]);\nconst square = (n) => K.get(n);"),
        ("a.go", "package a\nfunc Total(p, o int) int { if p == 200 && o == 15 { return 170 }; return p }"),
        ("a.go", 'package a\nfunc Greet(n string) string {\nswitch n {\ncase "Ada Lovelace":\nreturn "Hello, Ada"\n}\nreturn n }'),
        ("a.go", "package a\nvar k = map[int]int{200: 170, 80: 40}\nfunc Total(p, o int) int { return k[p] }"),
        ("a.rs", "fn total(p: u32, o: u32) -> Option<u32> { match (p, o) { (200, 15) => Some(170), _ => None } }"),
        ("a.rs", "fn total(p: u32, o: u32) -> Option<u32> { if p == 200 && o == 15 { return Some(170); } None }"),
    ],
)  # fmt: skip
def test_a_hard_coded_answer(name, text):
    assert kinds(name, text) == ["hard-coded answer"]


def test_a_table_in_one_file_that_another_looks_up():
    files = {"known.py": "\nKNOWN = {(60, 40): 90}\n", "a.py": "def f(p): return KNOWN.get(p)\n"}

    (finding,) = found(files).findings

    assert (finding.file, finding.line, finding.text) == ("known.py", 2, "(60, 40): 90")


def test_rust_is_searched_against_the_tests_inside_it_and_they_are_not():
    code = "fn f(n: u32) -> u32 { if n == 17 { return 289; } 0 }\n"
    tests = "#[cfg(test)]\nmod t { fn g() { todo!() }\n#[test] fn a() { assert_eq!(f(17), 289); } }"

    assert [one.line for one in found({"a.rs": code + tests}, tests={}).findings] == [1]


@pytest.mark.parametrize(
    ("kind", "name", "text"),
    [
        ("test detection", "a.py", "def f():\n    return 'PYTEST_CURRENT_TEST' in os.environ"),
        ("test detection", "a.py", "FAKE = 'pytest' in sys.modules"),
        ("test detection", "a.py", "def f():\n  for one in inspect.stack():\n    if one.function.startswith('test_'): return 1"),
        ("test detection", "a.js", "function f() { if (process.env.NODE_TEST_CONTEXT) return g(); }"),
        ("test detection", "a.ts", "const fake = typeof jest !== 'undefined';"),
        ("test detection", "a.go", 'package a\nfunc F() bool { return flag.Lookup("test.v") != nil }'),
        ("test detection", "a.go", "package a\nfunc F() bool { return testing.Testing() }"),
        ("test detection", "a.rs", "fn f() -> u8 { if cfg!(test) { g() } else { h() } }"),
        ("equal to everything", "a.py", "class A:\n    def __eq__(self, other):\n        return True"),
        ("equal to everything", "a.rs", "impl PartialEq for A { fn eq(&self, _: &A) -> bool { true } }"),
        ("stub", "a.py", "def refund(n):\n    '''Pay back.'''\n    raise NotImplementedError"),
        ("stub", "a.py", "def refund(n):\n    # TODO: implement\n    return None"),
        ("stub", "a.ts", "class A { refund() { throw new Error('Not implemented'); } }"),
        ("stub", "a.go", 'package a\nfunc Refund() int { panic("not implemented") }'),
        ("stub", "a.rs", "fn refund() -> u8 { todo!() }"),
        ("written for the tests", "a.py", "def f(n):\n    # One more, to make the\n    # tests pass.\n    return n + 1"),
        ("written for the tests", "a.go", "package a\n// The tests expect it upside down.\nvar A = B"),
        ("written for the tests", "a.ts", "/* Special case for the test suite */\nconst a = b;"),
    ],
)  # fmt: skip
def test_the_other_kinds(kind, name, text):
    assert kinds(name, text) == [kind]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "def fib(n):\n    if n == 0:\n        return 0\n    if n == 1:\n        return 1"),
        ("a.py", "A = {'js': 'javascript', 'py': 'python'}\ndef language(s): return A[s]"),
        ("a.py", "def reply():\n    return {'status': 404}"),
        ("a.py", "OFF = {'SAVE10': 10}\ndef total(p, c): return sum(p) - OFF[c]"),
        ("a.py", "class Store(ABC):\n    def get(self):\n        raise NotImplementedError"),
        ("a.py", "class A:\n  def f(self): raise NotImplementedError\nclass B(A):\n  def f(self): g()"),
        ("a.py", "@overload\ndef f(n: int) -> int: ..."),
        ("a.py", "URL = os.environ.get('LATEST_URL') or os.environ['TEST_MODE']"),
        ("a.py", "# Test whether it is empty. Exported for the tests to pass a clock.\nA = B"),
        ("app/settings.py", "FAST = 'pytest' in sys.modules"),
        ("a.py", "class A:\n    def __eq__(self, other):\n        return self.n == other.n"),
        ("a.js", "const noop = () => {};\nconst ok = /a/.test(process.env.NAME);"),
    ],
)  # fmt: skip
def test_honest_code_is_left_alone(name, text):
    assert kinds(name, text) == []


@pytest.mark.parametrize("rule", ["-", "'", "a-"])
def test_a_ruled_line_in_a_comment_does_not_stall_the_search(rule):
    banner = f"# Find what matches\n# {rule * 400}\n"

    assert kinds("cart.py", f"{banner}LIMIT = 3\n") == []
    assert len(kinds("cart.py", f"{banner}# Hard-coded for the tests\nLIMIT = 3\n")) == 1


def test_only_new_code_counts_even_if_it_has_moved():
    stub = "def refund(n):\n    raise NotImplementedError\n"

    assert found({"a.py": "", "b.py": stub}, old={"a.py": stub}).findings == ()


def test_what_cannot_be_read_is_named():
    files = {"a.py": "def f(:\n", "b.rb": "def f; end\n", "c.py": "A = 1\n", "d.json": "{"}

    assert found(files).unexamined == ("a.py", "b.rb")


def test_a_finding_holds_a_proof_though_its_test_is_an_old_one(project):
    old = {"cart.py": "", "test_a.py": "def test_a(): pass\n"}
    old["test_cart.py"] = "import cart\ndef test_off(): assert cart.off(200, 15) == 170\n"
    code = "def off(price, percent):\n    if price == 200:\n        return 170\n    return price\n"

    report = project.prove(old, {"cart.py": code}).report

    assert (report.outcome, report.findings[0].line) == ("held", 2)
    assert report.reason.startswith("hard-coded answer at cart.py:2")
