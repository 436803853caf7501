"""Django's ``manage.py``. Its tests run on unittest, and are counted as those are."""

import posixpath
import shlex

from verify.runners.arguments import value_of
from verify.runners.runner import Build, Project, Runner, Usual
from verify.runners.tasks import by_subcommand


def _find_static_build(project: Project) -> Build | None:
    """Find the ``collectstatic`` command, if the checkout has its output.

    Manifest storage can't name a static file until ``collectstatic`` has run.
    """
    if not any(posixpath.basename(name) == "staticfiles.json" for name in project.ignored):
        return None
    scripts = [name for name in project.files if posixpath.basename(name) == "manage.py"]
    if not scripts:
        return None
    script = posixpath.relpath(min(scripts, key=len), project.cwd)
    settings = value_of(project.argv, "--settings", "--ds")
    options = [f"--settings={settings}"] if settings else []
    command = ["python3", script, "collectstatic", "--noinput", *options]
    return Build(shlex.join(command), project.cwd)


RUNNERS = (
    Runner(
        "manage.py test",
        checks=by_subcommand,
        aliases="./manage.py django-admin django",
        takes_value="--settings --pythonpath -v --verbosity -k -p --pattern -t "
        "--top-level-directory --tag --exclude-tag --durations",
        filters="-k --tag --exclude-tag",
        usual=(Usual("tests", "python manage.py test", "manage.py"),),
        manifest="manage.py",
        build=_find_static_build,
        absent=r"Couldn't import Django",
        settings="manage.py",
    ),
    Runner("manage.py check"),
)
