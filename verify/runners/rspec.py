"""RSpec, with or without Bundler. ``probes/rspec.rb`` counts its examples."""

from verify.runners.runner import Runner, Usual, after_run, as_paths, launches

RUNNERS = (
    Runner(
        "rspec",
        kind="tests",
        for_files=as_paths,
        aliases="bin/rspec",
        takes_value="-f --format -e --example -t --tag --order --seed -I -r --require -P "
        "--pattern --exclude-pattern",
        filters="-e --example -t --tag --only-failures",
        usual=(Usual("tests", "rspec", ".rspec"),),
        environment={"SPEC_OPTS": "--require '{probes}/rspec.rb'", "DISABLE_SPRING": "1"},
        inherits="GEM_HOME GEM_PATH RBENV_ROOT RBENV_VERSION BUNDLE_PATH",
        home_folders=".gem/ruby .local/share/gem/ruby",
        printed_total=r"^(\d+) examples?, \d+ failures?",
        settings=".rspec Rakefile .rubocop*.yml",
    ),
    Runner(
        "bundle exec",
        starts_command=after_run,
        unwrap=launches,
        manifest="Gemfile",
        dependencies="vendor/bundle Gemfile.lock",
        absent=r"Could not find (?:gem )?.{1,200} in (?:locally installed gems|any of the sources)",
    ),
)
