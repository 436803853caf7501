"""Gradle. Its test tasks write JUnit XML unasked."""

from collections.abc import Sequence

from verify.runners.runner import Inner, Runner, Usual
from verify.runners.tasks import by_phases


def _runs_tasks(gradle: Runner, arguments: Sequence[str]) -> Inner:
    tasks = [task.rpartition(":")[2] for task in gradle.operands(arguments)]
    # The copy is clean already.
    return Inner(tasks=[task for task in tasks if task not in ("clean", "cleanTest")])


RUNNERS = (
    Runner(
        "gradle",
        checks=by_phases,
        aliases="./gradlew",
        takes_value="--console --tests -x --exclude-task -p -P --warning-mode",
        filters="--tests",
        unwrap=_runs_tasks,
        usual=(Usual("tests", "./gradlew test", "gradlew"),),
        environment={"GRADLE_OPTS": "-Dorg.gradle.daemon=false -Dorg.gradle.caching=false"},
        inherits="GRADLE_USER_HOME ANDROID_HOME",
        home_copies=".gradle/wrapper/dists .gradle/caches/modules-2 .gradle/jdks",
        manifest="build.gradle build.gradle.kts settings.gradle settings.gradle.kts",
        added_flags="--offline",
        report_files="build/test-results/*/*.xml */build/test-results/*/*.xml",
        absent=r"No cached version (?:of \S+ )?available for offline mode"
        r"|Cannot find a Java installation|Plugin \[id: .+\] was not found",
        wrong_command=r"Task '\S+' not found in",
        settings="*.gradle *.gradle.kts gradle.properties gradlew",
    ),
)
