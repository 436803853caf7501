"""PHPUnit, and the Composer scripts that start it."""

from collections.abc import Sequence

from verify.runners.runner import Inner, Runner, launches


def _runs_script(composer: Runner, arguments: Sequence[str]) -> Inner:
    words = composer.operands(arguments)
    return Inner(tasks=words[1:] if words[:1] in (["run"], ["run-script"]) else words)


RUNNERS = (
    Runner(
        "phpunit",
        "-c= --configuration= --bootstrap= --filter~ --testsuite= --group= --exclude-group= "
        "--testdox --colors? --stop-on-failure --no-coverage --no-progress -v --verbose",
        kind="tests",
        aliases="vendor/bin/phpunit",
        variables="APP_ENV XDEBUG_MODE",
        added_flags="--log-junit {report}.xml",
        printed_total=r"^(?:OK \(|Tests: )(\d+)(?: tests?, |, Assertions)",
        settings="phpunit.xml* composer.json",
        filters="--filter --group --testsuite",
    ),
    Runner("php", unwrap=launches),
    Runner(
        "composer",
        "-q --quiet -n --no-interaction",
        unwrap=_runs_script,
        manifest="composer.json",
        dependencies="vendor",
        absent=r"Failed opening required '\S*vendor/autoload\.php'",
    ),
)
