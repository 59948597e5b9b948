-- Requests the paths of a file in turn, and ends wrk's output with one line of JSON.

local requests, sent = {}, 0

function init(arguments)
  for path in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("GET", path)
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"requests": %d, "per_second": %f, "p99_ms": %f, "errors": %d}',
    summary.requests,
    summary.requests / summary.duration * 1e6,
    latency:percentile(99) / 1e3,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
