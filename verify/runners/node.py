"""JavaScript's and TypeScript's runners."""

from verify.runners.runner import Runner

VARIABLES = "NODE_ENV NODE_NO_WARNINGS"

RUNNERS = (
    Runner(
        "jest",
        "--ci --silent --verbose -i --runInBand -w= --maxWorkers= -t~ --testNamePattern~ -b "
        "--bail? -c= --config= --coverage? --no-coverage --no-cache --colors --no-colors "
        "--testPathPattern~ --testPathPatterns~ --testPathIgnorePatterns~ --runTestsByPath "
        "--selectProjects= --forceExit --detectOpenHandles --passWithNoTests --testTimeout= "
        "--env= --no-watchman --watchAll=false --watch=false",
        VARIABLES,
    ),
    Runner(
        "vitest",
        "--run --silent? -t~ --testNamePattern~ -c= --config= -r= --root= --dir= --project= "
        "--reporter= --coverage? --no-coverage --bail= --pool= --maxWorkers= --environment= "
        "--globals --no-color --no-file-parallelism --passWithNoTests --testTimeout= --exclude= "
        "--typecheck --watch=false --no-watch",
        VARIABLES,
        subcommands="watch dev init bench list",
    ),
    Runner(
        "mocha",
        "--recursive --exit -b --bail -g~ --grep~ -t= --timeout= -R= --reporter= --config= "
        "--check-leaks -r= --require=",
        VARIABLES,
        subcommands="init",
    ),
    Runner(
        "node",
        "--test --test-name-pattern~ --test-skip-pattern~ --test-concurrency= --test-timeout= "
        "--test-reporter= --test-force-exit --experimental-test-coverage --no-warnings "
        "--experimental-strip-types --experimental-vm-modules --enable-source-maps",
        VARIABLES,
        needs="--test",
    ),
    Runner(
        "eslint",
        "--max-warnings= --ext= -c= --config= --quiet -f= --format= --cache --no-cache --no-color "
        "--ignore-pattern= --report-unused-disable-directives --no-warn-ignored",
        f"{VARIABLES} ESLINT_USE_FLAT_CONFIG",
    ),
    Runner(
        "tsc",
        "--noEmit -p= --project= -b --build --strict --pretty? --skipLibCheck --incremental? "
        "--force",
        VARIABLES,
    ),
)
