// A reporter for `node --test`.
const path = require("path");

// Node's own total takes in the probe that we load into every test.
function coverage(files) {
  const own = files.filter((file) => path.dirname(file.path) !== __dirname);
  const sum = (key) => own.reduce((total, file) => total + file[key], 0);
  return (100 * sum("coveredLineCount")) / sum("totalLineCount");
}

module.exports = async function* (events) {
  const report = { passed: 0, failures: [], skips: [] };
  for await (const { type, data } of events) {
    if (type === "test:coverage") report.coverage = coverage(data.summary.files);
    if (type !== "test:pass" && type !== "test:fail") continue;
    const error = data.details.error;
    if (data.skip !== undefined || data.todo !== undefined) {
      report.skips.push(String(data.skip ?? data.todo));
    } else if (type === "test:fail") {
      if (error.failureType !== "subtestsFailed") {
        report.failures.push([data.name, String(error.cause ?? error)]);
      }
    } else if (data.details.type !== "suite" && path.resolve(data.name) !== data.file) {
      // Node reports a file without any test as one passing test of the file's name.
      report.passed++;
    }
  }
  yield JSON.stringify(report);
};
