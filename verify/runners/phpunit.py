"""PHPUnit, and the Composer scripts that start it."""

from collections.abc import Sequence

from verify.runners.runner import Inner, Runner, Usual, as_paths, launches
from verify.runners.tasks import by_tasks


def _runs_script(composer: Runner, arguments: Sequence[str]) -> Inner:
    words = composer.operands(arguments)
    return Inner(tasks=words[1:] if words[:1] in (["run"], ["run-script"]) else words)


RUNNERS = (
    Runner(
        "phpunit",
        kind="tests",
        for_files=as_paths,
        aliases="vendor/bin/phpunit",
        takes_value="-c --configuration --bootstrap --filter --testsuite --group --exclude-group",
        filters="--filter --group --testsuite",
        usual=(Usual("tests", "phpunit", "phpunit.xml*"),),
        added_flags="--log-junit {report}.xml",
        printed_total=r"^(?:OK \(|Tests: )(\d+)(?: tests?, |, Assertions)",
        settings="phpunit.xml* composer.json",
    ),
    Runner("php", unwrap=launches),
    Runner(
        "composer",
        checks=by_tasks,
        unwrap=_runs_script,
        manifest="composer.json",
        dependencies="vendor",
        absent=r"Failed opening required '\S*vendor/autoload\.php'",
    ),
)
