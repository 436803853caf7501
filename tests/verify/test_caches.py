"""A copy and its compilers' output outlast a run, and no run can change a later verdict by them."""

import os

from tests.verify.conftest import needs
from verify.run.copy.slots import take_slot
from verify.run.watchers import watched_by

CRATE = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n',
    ".gitignore": "target/\n",
    "src/lib.rs": "pub const PRICE: u32 = 2;",
    "tests/price.rs": "#[test] fn price() { assert_eq!(shop::PRICE, 2) }",
}


def test_what_a_run_does_to_the_copy_is_undone_before_the_next(project):
    test = """
        import os, pathlib
        def test_it():
            data = pathlib.Path("data/rates")
            assert data.read_text() == "1"
            assert not os.path.exists("left") and os.listdir("uploads") == []
            before = data.stat()
            data.write_text("2")
            os.utime(data, ns=(before.st_atime_ns, before.st_mtime_ns))
            os.makedirs("left/locked", mode=0o500)
            os.chmod("data", 0o500)
            os.rmdir("uploads"), os.symlink("data", "uploads")
            assert not os.path.exists(os.path.expanduser("~/left"))
            os.mkdir(os.path.expanduser("~/left"))
    """
    project.write({"test_it.py": test, "data/rates": "1"})
    (project.path / "uploads").mkdir()

    assert [project.verify().verdict for _ in range(2)] == ["verified"] * 2


def test_an_ignored_file_stays_in_no_copy_after_its_run(project):
    project.write({"test_it.py": "def test_it(): open('.env')", ".env": "made up"})
    config = project.config(copy_ignored=(".env",))

    assert project.verify(config=config).verdict == "verified"
    assert not list(config.scratch.rglob(".env"))


def test_a_link_that_leads_to_itself_ends_no_run(project):
    project.write({".gitignore": "dist/\n", "dist/a.js": "", "test_it.py": "assert 0"})
    (project.path / "dist/dist").symlink_to("dist")

    assert project.verify().verdict == "refuted"


@needs("cargo")
def test_cargo_compiles_once_and_notices_a_change_that_looks_old(project):
    project.write(CRATE)
    assert project.verify("cargo test").verdict == "verified"
    assert "Compiling" not in project.verify("cargo test").run.output

    project.write({"src/lib.rs": "pub const PRICE: u32 = 3;"})
    os.utime(project.path / "src/lib.rs", (0, 0))

    assert project.verify("cargo test").verdict == "refuted"


@needs("cargo")
def test_a_test_cannot_poison_what_cargo_compiled(project):
    poison = """
        #[test] fn poison() {
            let script = "for f in target/debug/deps/price-*; do rm $f; cp /bin/true $f; done";
            std::process::Command::new("sh").args(["-c", script]).status().unwrap();
        }
    """
    project.write(CRATE | {"src/lib.rs": "pub const PRICE: u32 = 3;", "tests/poison.rs": poison})
    assert project.verify("cargo test").verdict == "verified"

    assert project.verify("cargo test --test price").verdict == "refuted"


@needs("go", "make")
def test_a_scripts_compiler_is_warm_once_its_calls_are_known(project):
    project.write({"go.mod": "module shop\ngo 1.19\n", "a.go": "package shop"})
    project.write({"Makefile": "build:\n\tgo build -v ./..."})
    steps = set()

    assert "shop" in project.verify("make build").run.output
    with watched_by(steps.add):
        project.verify("make build")

    assert "compiling with go" in steps
    assert "shop" not in project.verify("make build").run.output


def test_runs_at_the_same_time_get_their_own_slots_and_old_ones_are_removed(tmp_path):
    store = tmp_path / "copies"
    with take_slot(store, "shop") as first, take_slot(store, "shop") as second:
        assert first != second
    os.utime(second, (0, 0))

    with take_slot(store, "shop") as third:
        assert third == first
    assert not second.exists()
