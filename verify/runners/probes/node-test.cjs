// A reporter for `node --test`.
const path = require("path");

// Node's own total takes in the probe that we load into every test.
function coverage(files) {
  const own = files.filter((file) => path.dirname(file.path) !== __dirname);
  const sum = (key) => own.reduce((total, file) => total + file[key], 0);
  return (100 * sum("coveredLineCount")) / sum("totalLineCount");
}

module.exports = async function* (events) {
  const report = { cases: [] };
  const titles = [];
  for await (const { type, data } of events) {
    if (type === "test:coverage") report.coverage = coverage(data.summary.files);
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    // Node reports a file without any test as one test of the file's name.
    const isFile = path.resolve(data.name) === data.file;
    const title = [...titles.slice(0, data.nesting), data.name].join(" ");
    const name = isFile ? data.file : `${data.file}::${title}`;
    const error = data.details.error;
    if (data.skip !== undefined || data.todo !== undefined) {
      report.cases.push([name, "skipped", String(data.skip ?? data.todo)]);
    } else if (type === "test:fail") {
      if (error.failureType !== "subtestsFailed") {
        report.cases.push([name, "failed", String(error.cause ?? error)]);
      }
    } else if (data.details.type !== "suite" && !isFile) {
      report.cases.push([name, "passed", ""]);
    }
  }
  yield JSON.stringify(report);
};
