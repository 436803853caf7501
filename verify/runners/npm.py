"""npm and npx."""

from collections.abc import Sequence

from verify.runners import package_json
from verify.runners.arguments import Refused
from verify.runners.runner import Inner, Runner, after_run, always, launches


def _runs_script(npm: Runner, arguments: Sequence[str]) -> Inner:
    words = npm.after_flags(arguments)
    if words[:1] in (["run"], ["run-script"]):
        words = npm.after_flags(words[1:])
    elif words[:1] in (["test"], ["t"]):
        words[0] = "test"
    elif words:
        raise Refused(f"`npm {words[0]}` is no check")
    return Inner(tasks=words[:1])


RUNNERS = (
    Runner(
        "npm",
        checks=package_json.checks,
        starts_command=after_run,
        takes_value="-w --workspace --prefix",
        filters="-w --workspace",
        unwrap=_runs_script,
        task_command=package_json.task_command,
        environment={
            "npm_config_offline": "true",
            "npm_config_yes": "false",
            "npm_config_update_notifier": "false",
        },
        manifest="package.json",
        dependencies="node_modules",
        build=package_json.find_build,
        absent=r"npx canceled due to missing packages|ENOTCACHED"
        r"|could not determine executable to run",
        wrong_command=r"Missing script: .*|no test specified",
        settings="package.json .npmrc",
    ),
    Runner("npm exec", unwrap=launches),
    Runner("npx", starts_command=always, unwrap=launches),
)
