# Loaded by RSpec through SPEC_OPTS. It writes down how each example ended.
require "json"

if (folder = ENV.delete("MESH_REPORTS"))
  stem = File.join(folder, "#{Process.pid}-#{Time.now.to_f}")
  File.write("#{stem}.started", "")

  RSpec.configure do |config|
    config.after(:suite) do
      examples = config.reporter.examples.group_by { |example| example.execution_result.status }
      report = {
        passed: examples.fetch(:passed, []).size,
        failures: examples.fetch(:failed, []).map do |example|
          [example.full_description, example.execution_result.exception.message.to_s.scrub]
        end,
        skips: examples.fetch(:pending, []).map { |example| example.execution_result.pending_message.to_s },
      }
      File.write("#{stem}.json", JSON.generate(report))
    end
  end
end
