#!/usr/bin/env python3
"""A scripted model server on loopback, for protocol and fault tests. It prints its port first.

    serve "$ROOT/tests/servers/model.py" --log requests 'first reply' 'every later reply'
    fz-label -m local:m --base-url "$URL/v1"

It serves /v1/chat/completions, /v1/completions, /v1/embeddings, /v1/responses and /v1/messages,
the last two also as streams, and with --provider it refuses what that provider refuses. Each STEP
answers one request, and the last is repeated. A step is the reply's text, in which {n} stands for
the request's number, or a JSON object with any of:

    text, finish     the reply, and why it ended: stop, length or refusal
    calls            tool calls, as [{"name": ..., "arguments": an object, or any string}]
    when             a regex: the step stands outside the order, and answers every request whose
                     messages (or prompt, or inputs) match; the first such step wins
    vectors          the embeddings; otherwise each is a hashed bag of the text's words
    usage            members to set in the reply's usage, or null for none
    status, error    fail with this status and message; `type` and `code` go in the error too
    body             send this instead: a string as it is, anything else as JSON
    headers, delay   extra headers; seconds to wait first
    fault            "hang" (never answer), "drop" (close at once), "half" (half the body) or
                     "overloaded" (a stream ends early, with an error)

To send JSON as the reply's text, wrap it: {"text": "{\\"duplicate\\": \\"yes\\"}"}.
--log appends {"n", "path", "headers", "body", "status", "usage"} for each POST, on arrival.
A token is four bytes.

Starting Python is slow, so one server can play several parts: whenever the file named by
--next-script appears, its words (each ending with NUL) replace the arguments, and it is removed.
"""

import argparse
import asyncio
import base64
import json
import os
import re
import struct
import zlib
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

# The last two are the servers behind those coding agents, which send much that fz does not.
PROVIDERS = ["local", "openai", "anthropic", "openrouter", "gemini", "ollama", "claude", "codex"]
ROUTES = {
    "anthropic": ["messages"],
    "claude": ["messages"],
    "codex": ["responses"],
    "openai": ["chat/completions", "completions", "embeddings", "responses"],
}
THINKING = {"type": "thinking", "thinking": "Let me see.", "signature": "c2lnbmVk"}
SIGNED = {"google": {"thought_signature": "c2lnbmVk"}}
REASONING = [{"type": "reasoning.encrypted", "data": "c2lnbmVk"}]
ENCRYPTED = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2lnbmVk"}


def tokens(value):
    return len(json.dumps(value)) // 4 + 1


def strings(value):
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in ("role", "type")]
    if isinstance(value, list):
        return [string for item in value for string in strings(item)]
    return [value] if isinstance(value, str) else []


def asked(body):
    return [body.get(key) for key in ("system", "messages", "prompt", "input")]


def is_strict(schema):
    members = schema.get("properties", {})
    closed = schema.get("additionalProperties") is False
    if schema.get("type") == "object" and not (closed and set(schema["required"]) == set(members)):
        return False
    return all(map(is_strict, [*members.values(), *filter(None, [schema.get("items")])]))


def responses_objections(body: Json) -> Iterator[str]:
    known = "model input max_output_tokens tools text reasoning store include"
    for name in set(body) - set(known.split()):
        yield f"Unsupported parameter: '{name}'"
    for tool in body.get("tools", []):
        if not {"type", "name", "parameters", "strict"} <= set(tool):
            yield "Missing required parameter in 'tools'"
    items = body["input"]
    calls, outputs = (
        [item["call_id"] for item in items if item.get("type") == kind]
        for kind in ("function_call", "function_call_output")
    )
    if calls != outputs:
        yield "No tool output found for function call"
    if any(item.get("id", "").startswith("fc_") for item in items) and ENCRYPTED not in items:
        yield "Item of type 'function_call' was provided without its required 'reasoning' item"


def openai_objections(body):
    model = body["model"]
    if re.match(r"gpt-[5-9]|o[34]", model):
        for name in ("max_tokens", "stop", "top_p", "temperature"):
            if name in body:
                yield f"Unsupported parameter: '{name}' is not supported with this model."
    reasons = body.get("reasoning_effort") != "none"
    if re.match(r"gpt-(5\.[4-9]|[6-9])", model) and "tools" in body and reasons:
        yield "Function tools with reasoning_effort are not supported"
    if "response_format" in body and not is_strict(
        body["response_format"]["json_schema"]["schema"]
    ):
        yield "Invalid schema for response_format"
    if "" in body.get("input", []) or len(body.get("input", [])) > 2048:
        yield "'$.input' is invalid"


def anthropic_objections(body):
    known = "model messages system max_tokens temperature top_p stop_sequences tools output_config"
    for name in set(body) - {*known.split(), "stream"}:
        yield f"{name}: Extra inputs are not permitted"
    if "max_tokens" not in body:
        yield "max_tokens: Field required"
    if body.get("temperature", 0) > 1 or ("temperature" in body and "top_p" in body):
        yield "temperature: out of range, or given with top_p"
    if not re.search(r"-4-[0-6]", body["model"]) and {"temperature", "top_p"} & set(body):
        yield "temperature is deprecated for this model"
    for tool in body.get("tools", []):
        if "input_schema" not in tool or None in tool.values():
            yield "tools: invalid"
    wanted = set()
    for turn, message in enumerate(body["messages"]):
        blocks = message["content"]
        if message["role"] != ("user", "assistant")[turn % 2]:
            yield "messages: roles must alternate"
        if not blocks or any(block["type"] == "text" and not block["text"] for block in blocks):
            yield "messages: text content blocks must be non-empty"
        if wanted != {block["tool_use_id"] for block in blocks if block["type"] == "tool_result"}:
            yield "messages: each tool_use needs a tool_result in the next message"
        wanted = {block["id"] for block in blocks if block["type"] == "tool_use"}
        if wanted and blocks[0] != THINKING:
            yield "messages: thinking blocks cannot be modified"
    if body["messages"][-1]["role"] != "user":
        yield "This model does not support assistant message prefill"


def objections(provider, path, headers, body):
    if provider == "openai":
        yield from (responses_objections if path == "/v1/responses" else openai_objections)(body)
    if provider == "anthropic":
        if headers.get("anthropic-version") != "2023-06-01":
            yield "anthropic-version: header is required"
        yield from anthropic_objections(body)
    for message in body.get("messages", []):
        for call in message.get("tool_calls") or []:
            if provider == "gemini" and call.get("extra_content") != SIGNED:
                yield "Function call is missing a thought_signature"
            if provider == "openrouter" and message.get("reasoning_details") != REASONING:
                yield "reasoning_details must be preserved"


def failure(provider, step):
    status = step["status"]
    error = {"message": step.get("error", "scripted failure"), "type": step.get("type", "error")}
    error["code"] = step.get("code", status if provider in ("local", "openrouter") else None)
    if provider in ("anthropic", "claude"):
        return status, {"type": "error", "error": error}
    if provider == "openrouter" and status >= 429:
        return 200, {"error": error}
    return status, [{"error": error}] if provider == "gemini" else {"error": error}


def bag_of_words(text):
    vector = [0.0] * 64
    for word in re.findall(r"\w+", text) or [text]:
        vector[zlib.crc32(word.encode()) % 64] += 1
    return vector


def embeddings(provider, body, step):
    vectors = step.get("vectors") or [bag_of_words(text) for text in body["input"]]
    if body.get("encoding_format") == "base64" and provider != "gemini":
        vectors = [base64.b64encode(struct.pack(f"<{len(v)}f", *v)).decode() for v in vectors]
    data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
    return {"data": data[::-1], "usage": {"prompt_tokens": tokens(body["input"])}}


def anthropic_message(body, step, number):
    blocks = [THINKING] + [{"type": "text", "text": step["text"]}] * bool(step["text"])
    for index, call in enumerate(step.get("calls", [])):
        use = {"type": "tool_use", "id": f"call_{number}_{index}"}
        blocks.append(use | {"name": call["name"], "input": call["arguments"]})
    ordinary = "tool_use" if "calls" in step else "end_turn"
    reason = {"length": "max_tokens", "refusal": "refusal"}.get(step.get("finish"), ordinary)
    usage = {"input_tokens": tokens(asked(body)), "output_tokens": tokens(step["text"])}
    usage |= {"cache_read_input_tokens": None, "cache_creation_input_tokens": None}
    message = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": blocks}
    if reason == "refusal":
        details = {
            "type": "refusal",
            "category": "cyber",
            "explanation": "It may be an attack tool.",
        }
        message["stop_details"] = details
    return message | {"model": body["model"], "stop_reason": reason, "usage": usage}


def anthropic_events(message: Json) -> Iterator[Json]:
    ending = {key: message.get(key) for key in ("stop_reason", "stop_details")}
    start = {"content": [], "usage": message["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | dict.fromkeys(ending) | start}
    for index, block in enumerate(message["content"]):
        texts = {key: block[key] for key in ("text", "thinking", "signature") if key in block}
        empty = block | dict.fromkeys(texts, "")
        if "input" in block:
            texts, empty = {"partial_json": json.dumps(block["input"])}, block | {"input": {}}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        for key, text in texts.items():
            kind = "input_json" if key == "partial_json" else key
            for part in [text] if key == "signature" else [text[:3], text[3:]]:
                delta = {"type": f"{kind}_delta", key: part}
                yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "ping"}
        yield {"type": "content_block_stop", "index": index}
    usage = {"input_tokens": None, "output_tokens": message["usage"]["output_tokens"]}
    yield {"type": "message_delta", "delta": ending, "usage": usage}
    yield {"type": "message_stop"}


def response(body: Json, step: Json, number: int) -> Json:
    parts = [{"type": "output_text", "text": step["text"], "annotations": []}] * bool(step["text"])
    if step.get("finish") == "refusal":
        parts = [{"type": "refusal", "refusal": "I can't help with that."}]
    message = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": parts}
    output = [ENCRYPTED] + [message] * bool(parts)
    for index, call in enumerate(step.get("calls", [])):
        names = {"id": f"fc_{number}_{index}", "call_id": f"call_{number}_{index}"}
        output.append({"type": "function_call"} | names | call | {"arguments": arguments(call)})
    usage: Json = {"input_tokens": tokens(asked(body)), "output_tokens": tokens(step["text"])}
    usage["total_tokens"] = sum(usage.values())
    reply = {"id": f"resp_{number}", "status": "completed", "error": None}
    if step.get("finish") == "length":
        reply |= {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    return reply | {"output": output, "usage": usage}


def response_events(reply: Json) -> Iterator[Json]:
    yield {"type": "response.created", "response": {"id": reply["id"]}}
    for index, item in enumerate(reply["output"]):
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": f"response.{reply['status']}", "response": reply}


def stream(reply: Json, fault: str | None) -> str:
    events = list(response_events(reply) if "output" in reply else anthropic_events(reply))
    if fault == "overloaded":
        error = {"type": "overloaded_error", "message": "Overloaded"}
        events[-2:] = [{"type": "error", "error": error}]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def arguments(call: Json) -> str:
    given = call["arguments"]
    return given if isinstance(given, str) else json.dumps(given)


def completion(provider, body, step, number):
    message = {"role": "assistant", "content": step["text"] or None}
    finish = step.get("finish", "tool_calls" if "calls" in step else "stop")
    if finish == "refusal":
        message |= {"content": None, "refusal": "I can't help with that."}
        finish = "stop"
    for index, call in enumerate(step.get("calls", [])):
        function = call | {"arguments": arguments(call)}
        made = {"id": f"call_{number}_{index}", "type": "function", "function": function}
        extra = {"extra_content": SIGNED} if provider == "gemini" else {}
        message.setdefault("tool_calls", []).append(made | extra)
    if provider == "openrouter":
        message["reasoning_details"] = REASONING
    choice = {"text": step["text"]} if "prompt" in body else {"message": message}
    usage = {"prompt_tokens": tokens(asked(body)), "completion_tokens": tokens(step["text"])}
    usage["total_tokens"] = sum(usage.values())
    return {"choices": [choice | {"finish_reason": finish}], "usage": usage}


class Server:
    def __init__(self, parser):
        self.parser = parser
        self.start(parser.parse_args())
        self.next_script = self.options.next_script

    def take_next_script(self):
        if self.next_script and os.path.exists(self.next_script):
            with open(self.next_script, encoding="utf-8", newline="") as file:
                self.start(self.parser.parse_args(file.read().split("\0")[:-1]))
            os.remove(self.next_script)

    def start(self, options):
        self.options = options
        steps = [json.loads(s) if s.startswith('{"') else {"text": s} for s in options.steps]
        self.matchers = [step for step in steps if "when" in step]
        self.steps = [step for step in steps if "when" not in step] or [{"text": "reply {n}"}]
        self.count = self.turn = 0

    def step_for(self, path, headers, body):
        provider, key = self.options.provider, self.options.key
        routes = ROUTES.get(provider, ["chat/completions", "completions", "embeddings"])
        given = headers.get("authorization", "").removeprefix("Bearer ")
        if routes == ["messages"]:
            given = headers.get("x-api-key", given if provider == "claude" else None)
        if path not in [f"/v1/{route}" for route in routes]:
            return {"status": 404, "error": "Not Found"}
        if key and given != key:
            status = 400 if provider == "gemini" else 401
            return {"status": status, "error": f"Incorrect API key provided: {given}"}
        for objection in objections(provider, path, headers, body):
            return {"status": 400, "error": objection}
        for step in self.matchers:
            if re.search(step["when"], "\n".join(strings(asked(body)))):
                return step
        self.turn += 1
        if self.options.cycle:
            return self.steps[(self.turn - 1) % len(self.steps)]
        return self.steps[min(self.turn, len(self.steps)) - 1]

    def answer(self, path, body, step):
        provider = self.options.provider
        step = step | {"text": step.get("text", "").replace("{n}", str(self.count))}
        if "body" in step:
            return step.get("status", 200), step["body"]
        if "status" in step:
            return failure(provider, step)
        if path == "/v1/embeddings":
            reply = embeddings(provider, body, step)
        elif path == "/v1/responses":
            reply = response(body, step, self.count)
        elif path == "/v1/messages":
            reply = anthropic_message(body, step, self.count)
        else:
            reply = completion(provider, body, step, self.count)
        if "usage" in step:
            reply["usage"] = step["usage"] and reply["usage"] | step["usage"]
        return 200, reply

    async def exchange(self, reader, writer):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {k.lower(): v for k, _, v in (line.partition(": ") for line in lines)}
        if not first.startswith("POST"):  # an agent looks for a WebSocket or a list of models
            writer.write(b"HTTP/1.1 426 Only POST\r\nContent-Length: 0\r\n\r\n")
            return False
        body = json.loads(await reader.readexactly(int(headers["content-length"])))
        path = first.split()[1].partition("?")[0]
        self.take_next_script()
        self.count += 1
        step = self.step_for(path, headers, body)
        status, reply = self.answer(path, body, step)
        if self.options.log:
            usage = reply.get("usage") if isinstance(reply, dict) else None
            entry = {"n": self.count, "path": path, "headers": headers, "body": body}
            entry |= {"status": step.get("status", 200), "usage": usage}
            print(json.dumps(entry), file=self.options.log, flush=True)

        await asyncio.sleep(step.get("delay", self.options.delay))
        fault = step.get("fault")
        if fault == "hang":
            await reader.read()
        if fault in ("hang", "drop"):
            return False
        kind = "application/json"
        if body.get("stream") and status == 200 and "body" not in step:
            reply, kind, fault = stream(reply, fault), "text/event-stream", fault == "half"
        data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        if self.options.provider == "openrouter":
            data = b"\n  \n" + data
        sent = {"Content-Type": kind} | step.get("headers", {})
        extra = "".join(f"{name}: {value}\r\n" for name, value in sent.items())
        head = f"HTTP/1.1 {status} Scripted\r\nContent-Length: {len(data)}\r\n{extra}\r\n"
        writer.write(head.encode() + (data[: len(data) // 2] if fault else data))
        await writer.drain()
        return not fault

    async def connection(self, reader, writer):
        try:
            while await self.exchange(reader, writer):
                pass
        except (asyncio.IncompleteReadError, ConnectionError):
            pass
        finally:
            writer.close()


async def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("steps", nargs="*", metavar="STEP")
    parser.add_argument("--provider", choices=PROVIDERS, default="local")
    parser.add_argument("--key", help="the only key to accept")
    parser.add_argument("--log", type=argparse.FileType("a"))
    parser.add_argument("--delay", type=float, default=0, help="seconds before every reply")
    parser.add_argument("--cycle", action="store_true", help="after the last step comes the first")
    parser.add_argument("--next-script", metavar="FILE")
    script = Server(parser)
    server = await asyncio.start_server(script.connection, "127.0.0.1", 0, backlog=4096)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(main())
