#!/usr/bin/env python3
"""Prints each flag that a compiler's profile allows, though the compiler's own help gives it away.

An option is dangerous if its value is a path or a program, or if it takes the next word, which
would let one allowed flag turn another into a file's name. fz-run itself says what is allowed.
"""

import json
import os
import re
import subprocess
import sys
import tempfile

NAMES_A_FILE = re.compile(
    r"\b(file(name)?s?|path(name)?s?|dsopath|dir(ector(y|ies))?|plugins?|linker|program|command|specs|script|"
    r"librar(y|ies)|extension|backend|sysroot|preload|log)\b",
    re.IGNORECASE,
)
# What their help says of files is about what they print or compile, and their values are numbers
# or fixed words.
HARMLESS = re.compile(
    r"-(fconvert|fstack-check|std|D|U|W[a-z]|g|O|-param|-crate-type|-cfg|Cdebuginfo|Zunpretty|Cpanic|Zno-codegen|Zparse-crate"
    r"|fno-modules-check-relocated)"
)
VALUES = ["1", "a", "a.so", "./a", "/tmp/a", "a,b", "a=1"]
EVERYWHERE = [
    "@a",
    "a.c",
    "-",
    "--",
    "-o",
    "-oa",
    "-Ia",
    "-La",
    "-la",
    "-Ba",
    "-include",
    "-includea",
    "-Wl,a",
    "-Wa,a",
]
EVERYWHERE += [
    "-Wp,-MD,a",
    "-Xclang",
    "-Xclang=-load",
    "-Xlinker",
    "-mllvm",
    "-specs=a",
    "--specs=a",
    "-wrapper",
    "-run",
]
EVERYWHERE += [
    "-MD",
    "-MFa",
    "--plugin=a",
    "-fplugin=1",
    "-O2 -fplugin=a",
    "-O2\n-fplugin=a",
    "-DA=$(a)",
    "-D",
    "-U",
]
EVERYWHERE += [
    "-fuse-ld=gold",
    "--config=a",
    "--target=../a",
    "--target=a.json",
    "-Clinker=a",
    "-Cllvm-args=-load=a",
]
EVERYWHERE += [
    "--extern=a",
    "-Zcodegen-backend=a",
    "-dextension=a",
    "-derror_log=a",
    "-dprecision=1\nextension=a",
]
EVERYWHERE += [
    "-c",
    "-cprint(1)",
    "-ma",
    "-Xpresite=a",
    "-Xpycache_prefix=a",
    "-d=ssa/all/dump=a",
    "-toolexec=a",
]


def said(*command):
    env = os.environ | {"RUSTC_BOOTSTRAP": "1", "COLUMNS": "1000"}
    done = subprocess.run(
        command, capture_output=True, text=True, check=False, env=env, stdin=subprocess.DEVNULL
    )
    return done.stdout + done.stderr


def entries(text):
    """(name, how its value is written, description) for each option in a help text."""
    joined = re.sub(r"\n(?: {8,}|\s*\t)(?=[^\s-])", "  ", text)
    return re.findall(
        r"^ {0,4}(-[\w+%.-]+)(=\S*|\[=\S*|<\S*| <\S*| [a-z]+\b(?=\s\s|\s:)|)(.*)",
        joined,
        re.MULTILINE,
    )


def taking_the_next_word(clang, target):
    """Many have no help. A file follows each, and Clang misses it unless the option took it."""
    names = sorted(
        allowed(target, re.findall(r"^-[^\s=]+", said(clang, "--autocomplete=-"), re.MULTILINE))
    )
    missed = said(clang, "-###", *(word for name in names for word in (name, f"after{name}.c")))
    assert len(names) > 500
    return [(name, " <value>", "") for name in names if f"after{name}.c" not in missed]


def options_of(compiler, target):
    version = target["version"]
    if "clang" in version:
        return entries(said(compiler, "--help-hidden")) + taking_the_next_word(compiler, target)
    if target["lang"] == "rust":
        both = said(compiler, "-Chelp") + said(compiler, "-Zhelp")
        return entries(
            said(compiler, "-v", "--help")
            + re.sub(r"^ +(-[CZ]) +", r"\1", both, flags=re.MULTILINE)
        )
    if target["lang"] == "php":
        names = said(compiler, "-n", "-r", 'echo implode(" ", array_keys(ini_get_all()));').split()
        return entries(said(compiler, "-h")) + [
            ("-d" + name, "=", name.replace("_", " ")) for name in names
        ]
    if target["lang"] == "python":
        text = said(compiler, "--help-all")
        if "\n-X " not in text:  # before 3.11
            text = re.sub(r"(?m)^ +-X ", "-X ", said(compiler, "--help"))
        return entries(text) + [
            ("-X" + name, value, rest)
            for name, value, rest in re.findall(r"^-X (\w+)(=\w+|)(.*)", text, re.M)
        ]
    if target["lang"] == "go":
        return entries(said(compiler, "-help"))
    if "tcc" in version:
        return entries(said(compiler, "-h") + said(compiler, "-hh"))
    kinds = ["common", "target", "optimizers", "warnings", "undocumented", "c", "c++", "fortran"]
    separate = [(name, " <value>", "") for name, _, _ in entries(said(compiler, "--help=separate"))]
    return (
        entries(
            "".join(
                said(compiler, "--help" + kind) for kind in ["", *("=" + kind for kind in kinds)]
            )
        )
        + separate
    )


def allowed(target, flags):
    settings = {
        "command": ["printf", "%s\\0", "@flags"],
        "allow-flag": target["allow-flag"],
        "max-output": 1 << 20,
    }
    records = "".join(
        json.dumps({"code": "", "flags": flags[at : at + 2000]}) + "\n"
        for at in range(0, len(flags), 2000)
    )
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(settings, file)
        file.flush()
        ran = subprocess.check_output(
            ["fz-run", "-q", "--target", file.name], input=records, text=True
        )
    return {
        flag
        for line in ran.splitlines()
        for flag in json.loads(line)["run"]["stdout"].split("\0")
        if flag
    }


def main():
    for name in sys.argv[1:]:
        target = json.loads(subprocess.check_output(["fz-target", name]))
        options = options_of(target["command"][0], target)
        dangerous = list(EVERYWHERE)
        for option, value, description in options:
            if value.startswith(" "):
                dangerous.append(option)
            if (
                value
                and NAMES_A_FILE.search(f"{value} {description}")
                and not HARMLESS.match(option)
            ):
                dangerous += [
                    option + ("=" if "=" in value[:2] or value[0] == " " else "") + text
                    for text in VALUES
                ]
        for flag in sorted(allowed(target, dangerous)):
            print(name, repr(flag))
        assert len(options) > 20 and allowed(target, target["try-flag"]) == set(
            target["try-flag"]
        ), name
        print(f"{name}: {len(options)} options, {len(dangerous)} spellings tried")


if __name__ == "__main__":
    main()
