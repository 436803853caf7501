"""Fill a slot's copy for each trial: the tree, its history, and what it depends on."""

import os
from collections.abc import Iterable
from functools import cached_property, partial
from pathlib import Path

from verify.files.tree import hash_tree, list_tree
from verify.run.caches import Caches
from verify.run.copy.clean_copy import CleanCopy
from verify.run.copy.contents import File, Folder, Link, Text, entry_at, folder_at, put
from verify.run.copy.dependencies import Installed, read_installed
from verify.run.copy.history import check_out, give_history
from verify.run.copy.mirror import Mirror, remove
from verify.run.copy.overlay import lay_over
from verify.run.copy.siblings import add_siblings, depth_for
from verify.run.copy.venv import overlay_place
from verify.run.plan import Plan
from verify.run.sandbox.toolchains import package_folder
from verify.run.trial import Recipe
from verify.runners import RUNNERS

# An error in every language that we know, and in the scripts of templates.
SYNTAX_ERROR = Text(b"<?php )]}> \"'  \n<script>\n)]} = = (\n</script>\n#)]} {{ (\n", 0o755)


class TreeChanged(Exception):
    """The checkout no longer holds the tree that was planned."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(names)
        self.names = names


class Filler:
    def __init__(self, plan: Plan, slot: Path) -> None:
        depth = depth_for(plan.checkout, plan.siblings)
        self.copy = CleanCopy(slot / "run", plan.originals, depth)
        self.outside: set[Path] = set()
        """The folders outside that the copy refers to."""
        self._plan = plan
        self._slot = slot
        self._commits: dict[str, dict[str, str]] = {}
        self._mirror = Mirror(self.copy.scratch, slot / "record")
        self._root = self.copy.name_of(self.copy.root)
        self._not_the_trees: set[str] = {file.name for file in plan.request.overlay}

    def fill(self, recipe: Recipe) -> Caches:
        """Make the copy hold what ``recipe`` asks for, and nothing that an earlier run left."""
        plan, copy = self._plan, self.copy
        tree = self._tree(recipe, {*plan.extras, *recipe.files})
        caches = Caches(plan, self._slot, copy, tree)
        for installed in self._installed:
            installed.add_to(tree)
        contents: Folder = {}
        put(contents, self._root, tree)
        for folder in (copy.reports, copy.shims, copy.home, copy.temporary):
            folder_at(contents, copy.name_of(folder))
        self.outside.update(add_siblings(contents, copy, plan.siblings))
        self._add_home_copies(contents)
        caches.add_to(contents)
        self._update(contents, caches, recipe, prune=True)
        if not (recipe.commit or plan.commit):
            self._give_history()
        return caches

    def put_back_tree(self, recipe: Recipe, caches: Caches) -> None:
        """Undo what a build did to the tree's own files, such as formatting them."""
        contents: Folder = {}
        put(contents, self._root, self._tree(recipe, ()))
        self._update(contents, caches, recipe, prune=False)

    def clear(self) -> None:
        """Remove variables, ignored files, a giver's tests, and links to the user's packages."""
        plan, copy = self._plan, self.copy
        paths = [copy.root / name for name in self._not_the_trees]
        paths += [overlay_place(venv, copy) for venv in plan.all_venvs]
        for path in (*paths, copy.reports, copy.shims, copy.temporary):
            if os.path.realpath(path.parent) == str(path.parent):
                remove(path)

    def _tree(self, recipe: Recipe, ignored: Iterable[str]) -> Folder:
        plan, tree = self._plan, self._own_files(recipe.commit or self._plan.commit)
        for name in (*plan.ignored.empty_folders, *recipe.folders):
            folder_at(tree, name)
        for name in ignored:
            entry = entry_at(f"{plan.checkout}/{name}", self._link_target)
            if isinstance(entry, File):
                entry.edit = self.copy.repointed
            put(tree, name, entry)
            self._not_the_trees.add(name)
        lay_over(tree, () if recipe.commit else plan.request.overlay)
        for name in recipe.broken:
            put(tree, name, SYNTAX_ERROR)
        return tree

    def _own_files(self, commit: str | None) -> Folder:
        plan = self._plan
        tree: Folder = {}
        source, hashes = plan.checkout, plan.hashes
        if commit:
            source, hashes = self._checked_out(commit)
            whole = entry_at(str(source), partial(self.copy.link_target, source=source))
            tree = whole if isinstance(whole, dict) else {}
        else:
            # Git would report tracked notes as deleted.
            for name in filter(plan.listing.is_note, plan.listing.tracked):
                put(tree, name, entry_at(f"{source}/{name}", self._link_target))
        for name, content in hashes.items():
            if content.startswith("link "):
                put(tree, name, Link(self.copy.link_target(f"{source}/{name}", source)))
            elif content != "no file":
                put(tree, name, File(f"{source}/{name}", content))
        return tree

    def _link_target(self, link: str) -> str:
        return self.copy.link_target(link, self._plan.checkout)

    def _checked_out(self, commit: str) -> tuple[Path, dict[str, str]]:
        """Have Git check ``commit`` out beside the copy. Return the folder, and its hashes."""
        plan, folder = self._plan, self._slot / "commit"
        if commit not in self._commits:
            remove(folder)
            self.outside.update(check_out(plan.originals, folder, commit, plan.config.environ))
            listing = list_tree(folder, plan.config.environ)
            self._commits = {commit: hash_tree(folder, listing, None)}
        return folder, self._commits[commit]

    @cached_property
    def _installed(self) -> list[Installed]:
        dependencies = self._plan.dependencies.items()
        found = [read_installed(place, source, self.copy) for place, source in dependencies]
        self.outside.update(package_folder(path) for one in found for path in one.outside)
        return found

    def _add_home_copies(self, contents: Folder) -> None:
        plan = self._plan
        if not plan.admitted.is_confined or "HOME" not in plan.variables:
            return
        names = {name.rpartition("/")[2] for name in plan.hashes}
        for runner in RUNNERS:
            if names.isdisjoint(runner.manifest.split()):
                continue
            for name in runner.home_copies.split():
                entry = entry_at(f"{plan.variables['HOME']}/{name}")
                put(contents, self.copy.name_of(self.copy.home / name), entry)

    def _update(self, contents: Folder, caches: Caches, recipe: Recipe, prune: bool) -> None:
        written = self._mirror.update(contents, caches.keeps_time, prune=prune)
        caches.note_written(written)
        own = {name.removeprefix(f"{self._root}/") for name in written} & self._plan.hashes.keys()
        if own and not (recipe.commit or self._plan.commit):
            self._require_unchanged(own - self._not_the_trees)

    def _require_unchanged(self, names: set[str]) -> None:
        """Raise `TreeChanged` if one of the files ``names`` has changed since the plan.

        The author goes on editing, so what we have just copied may not be what was planned.
        """
        plan, config = self._plan, self._plan.config
        listing = list_tree(plan.checkout, config.environ, plan.request.exclude)
        now = hash_tree(plan.checkout, listing, config.cache)
        changed = sorted(name for name in names if now.get(name) != plan.hashes[name])
        if changed:
            self._not_the_trees.update(changed)
            raise TreeChanged(changed)

    def _give_history(self) -> None:
        plan = self._plan
        for name in plan.listing.repositories:
            target = self.copy.root / name
            if os.path.realpath(target) == str(target):
                self.outside.add(give_history(plan.checkout / name, target, plan.config.environ))
