"""The .NET SDK. MSBuild takes variables as properties, which is how it is asked for a report."""

from verify.runners.runner import Runner
from verify.runners.tasks import by_subcommand

RUNNERS = (
    Runner(
        "dotnet test",
        checks=by_subcommand,
        takes_value="-c --configuration -f --framework -v --verbosity --filter --project "
        "--solution --collect",
        filters="--filter",
        environment={
            "VSTestLogger": "trx",
            "VSTestResultsDirectory": "{reports}",
            "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
            "DOTNET_NOLOGO": "1",
            "MSBUILDDISABLENODEREUSE": "1",
            "NuGetAudit": "false",
        },
        inherits="DOTNET_ROOT NUGET_PACKAGES",
        home_folders=".nuget/packages",
        manifest="*.sln *.slnx *.csproj *.fsproj *.vbproj",
        printed_passed=r"\b(?:Passed|succeeded): +(\d+)",
        absent=r"error NU1(?:101|102|301)\b.*|error NETSDK1045\b.*"
        r"|You must install or update \.NET",
        settings="*.csproj *.fsproj *.sln *.runsettings Directory.Build.*",
    ),
    Runner("dotnet build"),
    Runner("dotnet format", needs="--verify-no-changes"),
)
