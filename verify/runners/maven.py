"""Maven. Surefire and Failsafe write JUnit XML unasked."""

from collections.abc import Sequence

from verify.runners.arguments import Refused
from verify.runners.runner import Inner, Runner, Usual
from verify.runners.tasks import by_phases


def _runs_phases(maven: Runner, arguments: Sequence[str]) -> Inner:
    for word in arguments:
        if word.startswith(("-Dmaven.ext", "-Dexec.")):
            raise Refused(f"{word} could change what Maven runs")
    # The copy is clean already.
    return Inner(tasks=[phase for phase in maven.operands(arguments) if phase != "clean"])


RUNNERS = (
    Runner(
        "mvn",
        checks=by_phases,
        aliases="./mvnw",
        takes_value="-pl --projects -f --file -s --settings -P -T -D",
        filters="-Dtest -pl",
        unwrap=_runs_phases,
        usual=(Usual("tests", "mvn test", "pom.xml"),),
        inherits="JAVA_HOME MAVEN_HOME MAVEN_OPTS",
        home_folders=".m2/repository .m2/wrapper",
        manifest="pom.xml",
        added_flags="--offline",
        report_files="target/surefire-reports/TEST-*.xml target/failsafe-reports/TEST-*.xml",
        printed_total=r"Tests run: (\d+), Failures: \d+, Errors: \d+(?:, Skipped: \d+)?$",
        absent=r"in offline mode and the artifact \S+ has not been downloaded"
        r"|(?:release version|invalid target release:) \d+",
        settings="pom.xml maven.config mvnw",
    ),
)
