class Oops < StandardError; def message; "oops"; end; end
tries = 0
begin
  raise Oops if (tries += 1) < 2
rescue TypeError, Oops => e
  retry
else
  p e.backtrace, e.exception("again")
ensure
  p((Integer("z") rescue -1))
end
