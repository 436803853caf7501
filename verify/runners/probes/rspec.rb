# Loaded by RSpec through SPEC_OPTS. It writes down how each example ended.
require "json"

if (folder = ENV.delete("MESH_REPORTS"))
  stem = File.join(folder, "#{Process.pid}-#{Time.now.to_f}")
  File.write("#{stem}.started", "")

  RSpec.configure do |config|
    config.after(:suite) do
      cases = config.reporter.examples.map do |example|
        result = example.execution_result
        status = result.status == :pending ? :skipped : result.status
        said = result.exception&.message || result.pending_message
        [example.full_description, status, said.to_s.scrub]
      end
      File.write("#{stem}.json", JSON.generate({ cases: cases }))
    end
  end
end
