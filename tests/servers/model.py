#!/usr/bin/env python3
"""A scripted model server on loopback, for protocol and fault tests. It prints its port first.

    serve "$ROOT/tests/servers/model.py" --log requests 'first reply' 'every later reply'
    fz-label -m local:m --base-url "$URL/v1"

It serves /v1/chat/completions, /v1/completions, /v1/embeddings and /v1/messages, and with
--provider it refuses what that provider refuses. Each STEP answers one request, and the last is
repeated. A step is the reply's text, in which {n} stands for the request's number, or a JSON
object with any of:

    text, finish     the reply, and why it ended: stop, length or refusal
    calls            tool calls, as [{"name": ..., "arguments": an object, or any string}]
    when             a regex: the step stands outside the order, and answers every request whose
                     messages (or prompt, or inputs) match; the first such step wins
    vectors          the embeddings; otherwise each is a hashed bag of the text's words
    usage            members to set in the reply's usage, or null for none
    status, error    fail with this status and message; `type` and `code` go in the error too
    body             send this instead: a string as it is, anything else as JSON
    headers, delay   extra headers; seconds to wait first
    fault            "hang" (never answer), "drop" (close at once) or "half" (half the body)

To send JSON as the reply's text, wrap it: {"text": "{\\"duplicate\\": \\"yes\\"}"}.
--log appends {"n", "path", "headers", "body", "status", "usage"} for each request, on arrival.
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

PROVIDERS = ["local", "openai", "anthropic", "openrouter", "gemini", "ollama"]
THINKING = {"type": "thinking", "thinking": "Let me see.", "signature": "c2lnbmVk"}
SIGNED = {"google": {"thought_signature": "c2lnbmVk"}}
REASONING = [{"type": "reasoning.encrypted", "data": "c2lnbmVk"}]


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
    for name in set(body) - set(known.split()):
        yield f"{name}: Extra inputs are not permitted"
    if "max_tokens" not in body:
        yield "max_tokens: Field required"
    if body.get("temperature", 0) > 1 or ("temperature" in body and "top_p" in body):
        yield "temperature: out of range, or given with top_p"
    if re.search(r"opus-(4-[7-9]|5)|sonnet-5", body["model"]) and "temperature" in body:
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


def objections(provider, headers, body):
    if provider == "openai":
        yield from openai_objections(body)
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
    if provider == "anthropic":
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
    return {"type": "message", "content": blocks, "stop_reason": reason, "usage": usage}


def completion(provider, body, step, number):
    message = {"role": "assistant", "content": step["text"] or None}
    finish = step.get("finish", "tool_calls" if "calls" in step else "stop")
    if finish == "refusal":
        message |= {"content": None, "refusal": "I can't help with that."}
        finish = "stop"
    for index, call in enumerate(step.get("calls", [])):
        given = call["arguments"]
        function = call | {"arguments": given if isinstance(given, str) else json.dumps(given)}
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
        routes = ["chat/completions", "completions", "embeddings"]
        given = headers.get("authorization", "").removeprefix("Bearer ")
        if provider == "anthropic":
            routes, given = ["messages"], headers.get("x-api-key")
        if path not in [f"/v1/{route}" for route in routes]:
            return {"status": 404, "error": "Not Found"}
        if key and given != key:
            status = 400 if provider == "gemini" else 401
            return {"status": status, "error": f"Incorrect API key provided: {given}"}
        for objection in objections(provider, headers, body):
            return {"status": 400, "error": objection}
        for step in self.matchers:
            if re.search(step["when"], "\n".join(strings(asked(body)))):
                return step
        self.turn += 1
        if self.options.cycle:
            return self.steps[(self.turn - 1) % len(self.steps)]
        return self.steps[min(self.turn, len(self.steps)) - 1]

    def answer(self, body, step):
        provider = self.options.provider
        step = step | {"text": step.get("text", "").replace("{n}", str(self.count))}
        if "body" in step:
            return step.get("status", 200), step["body"]
        if "status" in step:
            return failure(provider, step)
        if "input" in body:
            reply = embeddings(provider, body, step)
        elif provider == "anthropic":
            reply = anthropic_message(body, step, self.count)
        else:
            reply = completion(provider, body, step, self.count)
        if "usage" in step:
            reply["usage"] = step["usage"] and reply["usage"] | step["usage"]
        return 200, reply

    async def exchange(self, reader, writer):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {k.lower(): v for k, _, v in (line.partition(": ") for line in lines)}
        body = json.loads(await reader.readexactly(int(headers["content-length"])))
        path = first.split()[1]
        self.take_next_script()
        self.count += 1
        step = self.step_for(path, headers, body)
        status, reply = self.answer(body, step)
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
        data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        if self.options.provider == "openrouter":
            data = b"\n  \n" + data
        extra = "".join(f"{name}: {value}\r\n" for name, value in step.get("headers", {}).items())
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
