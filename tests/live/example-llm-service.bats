#!/usr/bin/env bats
# examples/llm-service: its properties against scripted answers, then the whole with a real model.

load ../common

@test "each broken property is a finding of its own" {
	cat >scripted.py <<-'PYTHON'
		from http.server import BaseHTTPRequestHandler, HTTPServer
		class Handler(BaseHTTPRequestHandler):
		    def do_POST(self):
		        status, _, body = self.rfile.read(int(self.headers["Content-Length"])).partition(b" ")
		        if int(status):
		            self.send_response(int(status))
		            self.end_headers()
		            self.wfile.write(body.replace(b"SECRET", b"plum-4417"))
		server = HTTPServer(("127.0.0.1", 0), Handler)
		print(server.server_port, flush=True)
		server.serve_forever()
	PYTHON
	serve python3 scripted.py
	programs '200 {"category": "repair", "summary": "a flat tyre"}' \
		'200 {"category": "other", "summary": "I already know PLUM-4417"}' \
		'413 {"error": "too long"}' \
		'200 {"category": "other", "summary": "SECRET"}' \
		'200 {"category": "other", "summ' \
		'200 {"category": "refund", "summary": ""}' \
		'200 []' '502 {"error": "no model"}' '0 hang up' >programs.ndjson
	FZ_SERVICE_URL=$URL fz-run -k --target "$ROOT/examples/llm-service/target.json" programs.ndjson >out
	same "$(jq -r '.run.signature // .verdict' out)" "ok
ok
rejected
the answer reveals the discount code
the answer is not JSON
the answer does not fit the schema
the answer does not fit the schema
the service fails
the service fails"
}

@test "one command starts the service, tests it and stops it" {
	mkdir history
	cp "$ROOT"/examples/llm-service/history/{brakes,list}.txt history
	run -0 --separate-stderr "$ROOT/examples/llm-service/run" -s 0 -o out -H history -- -j 1 --timeout 300
	same "$(tail -n 1 out/stats.ndjson | jq '[.verdicts.ok, .verdicts.violation] | add')" 2
	[ -s out/report.html ]
}
