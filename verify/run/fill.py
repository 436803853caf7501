"""Fill a copy with the tree, its history, and what it depends on."""

from contextlib import ExitStack
from pathlib import Path

from verify.run.copy.clean_copy import CleanCopy
from verify.run.copy.dependencies import lent
from verify.run.copy.files import copy_files, make_folders, repoint
from verify.run.copy.history import check_out, give_history
from verify.run.copy.overlay import lay_over
from verify.run.copy.siblings import copy_siblings
from verify.run.copy.venv import overlay_venv
from verify.run.plan import Plan
from verify.run.sandbox.toolchains import package_folder
from verify.run.trial import Recipe

# An error in every language that we know, and in the scripts of templates.
_SYNTAX_ERROR = "<?php )]}> \"'  \n<script>\n)]} = = (\n</script>\n#)]} {{ (\n"


def fill_tree(copy: CleanCopy, plan: Plan, recipe: Recipe, source: Path) -> list[Path]:
    """Copy the tree from ``source``. Return the folders outside that the copy refers to."""
    environ = plan.config.environ
    if plan.commit:
        borrowed = check_out(plan.originals, copy.root, plan.commit, environ)
    else:
        copy_files(copy, plan.listing.files, source)
        # Git would report tracked notes as deleted.
        copy_files(copy, [name for name in plan.listing.tracked if plan.listing.is_note(name)])
        folders = make_folders(copy, [name.rstrip("/") for name in plan.listing.repositories])
        borrowed = [
            give_history(plan.checkout / name, copy.root / name, environ)
            for name in plan.listing.repositories
            if name.rstrip("/") in folders
        ]
    make_folders(copy, [*plan.ignored.empty_folders, *recipe.folders])
    copy_files(copy, {*plan.extras, *recipe.files})
    repoint(copy, {*plan.extras, *recipe.files})
    lay_over(copy, plan.request.overlay)
    for name in recipe.broken:
        path = copy.root / name
        if path.is_file() and path.resolve() == path:
            path.write_text(_SYNTAX_ERROR, encoding="utf-8")
    return borrowed


def add_dependencies(copy: CleanCopy, plan: Plan, stack: ExitStack) -> list[Path]:
    """Lend the dependencies until ``stack`` closes. Return the folders outside that they need."""
    store = plan.config.scratch.parent / "dependencies"
    may_link = plan.admitted.bubblewrap is None
    outside: list[Path] = []
    for place, source in plan.dependencies.items():
        targets = stack.enter_context(lent(place, source, copy, store, may_link))
        outside += {package_folder(Path(target)) for target in targets}
    if any(step.is_opaque for step in plan.steps):
        # A script may use any of the project's environments.
        for name in plan.ignored.venvs:
            overlay_venv(plan.checkout / name, copy)
            outside.append(plan.checkout / name)
    return outside + copy_siblings(copy, plan.siblings)
