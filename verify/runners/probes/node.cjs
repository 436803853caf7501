// Loaded into every Node process of a run. It makes the test runners write a report.
const fs = require("fs");
const path = require("path");

const folder = process.env.MESH_REPORTS;
const script = process.argv[1] && fs.existsSync(process.argv[1]) && fs.realpathSync(process.argv[1]);
const stem = folder && path.join(folder, `${process.pid}-${Date.now()}`);
const wantsCoverage = Boolean(process.env.MESH_COVERAGE);

const orders = folder && path.join(folder, "experiment");
const experiment = orders && fs.existsSync(orders) ? JSON.parse(fs.readFileSync(orders, "utf8")) : {};
const wantedFiles = experiment.files ?? [];
const literally = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

function addArguments(added) {
  const own = process.argv.splice(2);
  const isOutputFile = (word) => /^--outputFile(\.json)?(=|$)/.test(word);
  const kept = own.filter(
    (word, index) => !isOutputFile(word) && !/^--outputFile(\.json)?$/.test(own[index - 1]),
  );
  kept.splice(kept.includes("--") ? kept.indexOf("--") : kept.length, 0, ...added);
  process.argv.push(...kept);
}

function jest() {
  const coverage = ["--coverageReporters=json-summary", `--coverageDirectory=${stem}`];
  if (!process.argv.includes("--coverage")) coverage.push("--coverage");
  addArguments(["--json", `--outputFile=${stem}.jest`, ...(wantsCoverage ? coverage : [])]);
  if (wantedFiles.length) process.argv.splice(2, 0, ...wantedFiles.map(literally), "--passWithNoTests");
}

function reactScripts() {
  // Anywhere but in CI it would watch for ever.
  process.env.CI = "true";
  jest();
}

function vitest() {
  if (wantedFiles.length) {
    const filters = wantedFiles.map((file) => path.relative(".", file));
    process.argv.splice(process.argv[2] === "run" ? 3 : 2, 0, ...filters);
    if (!process.argv.includes("--passWithNoTests")) addArguments(["--passWithNoTests"]);
  }
  addArguments([
    ...(process.argv.some((word) => word.startsWith("--reporter")) ? [] : ["--reporter=default"]),
    "--reporter=json",
    `--outputFile.json=${stem}.jest`,
    ...(wantsCoverage
      ? ["--coverage.enabled", "--coverage.reporter=json-summary", `--coverage.reportsDirectory=${stem}`]
      : []),
  ]);
}

function mocha() {
  const { Runner } = require(script.replace(/(.*\/mocha)\/.*/, "$1"));
  const run = Runner.prototype.run;
  Runner.prototype.run = function (...args) {
    Runner.prototype.run = run;
    delete process.env.MESH_REPORTS;
    fs.writeFileSync(`${stem}.started`, "");
    if (wantedFiles.length) {
      const titles = experiment.tests.map((name) => literally(name.slice(name.indexOf("::") + 2)));
      this.grep(new RegExp(`^(${titles.join("|")})$`));
    }
    const cases = [];
    const nameOf = (test) => `${test.file}::${test.fullTitle()}`;
    this.suite.bail(false);
    this.on("pass", (test) => cases.push([nameOf(test), "passed", ""]));
    this.on("fail", (test, error) => cases.push([nameOf(test), "failed", String(error)]));
    this.on("pending", (test) => cases.push([nameOf(test), "skipped", ""]));
    this.on("end", () => fs.writeFileSync(`${stem}.json`, JSON.stringify({ cases })));
    return run.apply(this, args);
  };
}

function ava() {
  if (!process.argv.includes("--tap")) addArguments(["--tap"]);
  const write = process.stdout.write;
  process.stdout.write = function (text, ...rest) {
    fs.appendFileSync(`${stem}.tap`, text);
    return write.call(this, text, ...rest);
  };
}

function playwright() {
  process.env.PLAYWRIGHT_JUNIT_OUTPUT_FILE = `${stem}.xml`;
  process.env.PLAYWRIGHT_JUNIT_OUTPUT_NAME = `${stem}.xml`;
  addArguments(["--reporter=list,junit"]);
}

const onlyInforms = process.argv.some((word) =>
  /^--(version|help|listTests|showConfig|clearCache)$/.test(word),
);

if (script && experiment.linters?.includes(path.parse(process.argv[1]).name)) process.exit(0);

if (folder && script && !onlyInforms) {
  const start = [
    [/\/jest(-cli)?\/bin\/jest\.js$/, jest],
    [/\/react-scripts\/scripts\/test\.js$/, reactScripts],
    [/\/vitest\/vitest\.mjs$/, vitest],
    [/\/ava\/(entrypoints\/)?cli\.m?js$/, ava],
    [/\/(@playwright\/test|playwright)\/cli\.js$/, process.argv[2] === "test" && playwright],
  ].find(([pattern, begin]) => begin && pattern.test(script));
  if (start) {
    delete process.env.MESH_REPORTS;
    fs.writeFileSync(`${stem}.started`, "");
    start[1]();
  } else if (/\/mocha\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/.test(script)) {
    mocha();
  } else if (/\/yarn\/(.*\/)?(yarn|cli)\.js$/.test(script)) {
    // yarn puts this program first on the PATH of its scripts, ahead of our shim.
    process.execPath = path.join(path.dirname(folder), "shims", "node");
  }
}
