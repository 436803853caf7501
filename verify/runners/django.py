"""Django's ``manage.py``. Its tests run on unittest, and are counted as those are."""

import posixpath
import shlex

from verify.runners import python
from verify.runners.arguments import value_of
from verify.runners.runner import Build, Project, Runner

_COMMON = "--settings= --pythonpath= -v= --verbosity= --no-color --traceback"


def _find_static_build(project: Project) -> Build | None:
    """Manifest storage can't name a static file until ``collectstatic`` has run."""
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
        f"{_COMMON} --noinput --no-input --failfast --keepdb --parallel? -k~ -p= --pattern= -t= "
        "--top-level-directory= --tag= --exclude-tag= -r --reverse --shuffle? -b --buffer "
        "--timing --durations= --debug-mode",
        aliases="./manage.py django-admin django",
        variables=python.VARIABLES,
        manifest="manage.py",
        build=_find_static_build,
        absent=r"Couldn't import Django",
        settings="manage.py",
        filters="-k --tag --exclude-tag",
    ),
    Runner("manage.py check", f"{_COMMON} --deploy --fail-level=", variables=python.VARIABLES),
)
