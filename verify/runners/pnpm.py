"""pnpm."""

from verify.runners import package_json
from verify.runners.runner import Runner, after_run

RUNNERS = (
    Runner(
        "pnpm",
        checks=package_json.checks,
        starts_command=after_run,
        starts_installed_programs=True,
        takes_value="-F --filter -C --dir",
        subcommands="ci install-test",
        unwrap=package_json.runs_script,
        environment={
            "pnpm_config_verify_deps_before_run": "false",
            "npm_config_verify_deps_before_run": "false",
        },
        manifest="package.json",
        inherits="PNPM_HOME",
        home_folders=".local/share/pnpm",
        absent=r'Command "\S+" not found',
        wrong_command=r"None of the selected packages has .*|No projects matched the filters",
        nothing_built=r"No projects matched the filters.*",
        settings="pnpm-workspace.yaml",
    ),
)
