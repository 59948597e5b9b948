-- Requests the paths of a file in turn, and ends wrk's output with one line of JSON.
-- A second argument is a number of requests, after which the run ends early.

local ffi = require("ffi")
ffi.cdef("int getpid(void); int kill(int pid, int signal);")
local SIGINT = 2

local requests, sent, limit = {}, 0, nil

function init(arguments)
  for path in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("GET", path)
  end
  limit = tonumber(arguments[2])
end

function request()
  sent = sent + 1
  if sent == limit then
    -- Only a signal wakes wrk's main thread, which times the run.
    wrk.thread:stop()
    ffi.C.kill(ffi.C.getpid(), SIGINT)
  end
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
