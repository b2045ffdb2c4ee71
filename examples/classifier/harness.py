"""Classify a text, and again after each edit that keeps its meaning. For fz-python --harness."""

import os
import re
import sys
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

VIOLATION = 3  # the exit status that target.json looks for
SURE = 0.9  # a model may waver over a text that it is unsure of
MOST_CHARACTERS = 400

# Each edit is a list of patterns, with what replaces them.
EDITS = {
    "spelling out a contraction": [
        (r"\b(is|are|was|were|do|does|did|has|have|could|would|should)n't\b", r"\1 not"),
        (r"\bcan't\b", "cannot"),
        (r"\bwon't\b", "will not"),
    ],
    "making a contraction": [(r"\b(is|are|was|were|do|does|did|could|would) not\b", r"\1n't")],
    "curling an apostrophe": [(r"(?<=\w)'(?=\w)", "\u2019")],
    "British spelling": [(r"\b(col|hum|fav|flav)or(s|ful|less|ite)?\b", r"\1our\2")],
    "a synonym for film": [(r"\b(the|this|a|The|This|A) film\b", r"\1 movie")],
    "a synonym for movie": [(r"\b(the|this|a|The|This|A) movie\b", r"\1 film")],
    "digits for a number": [(r"\btwo\b", "2"), (r"\bthree\b", "3"), (r"\bten\b", "10")],
    "another first name": [(r"\b(John|Peter)\b", "Ahmed"), (r"\b(Mary|Anna)\b", "Keisha")],
    "another country": [(r"\b(France|Canada|Italy)\b", "Iraq")],
    "dropping the full stop": [(r"(?<=\w)\.$", "")],
    "adding a neutral sentence": [(r"(?<=[.!?])$", " I saw it on Tuesday.")],
}

folder = os.environ["FZ_CLASSIFIER"]
tokenizer = AutoTokenizer.from_pretrained(folder)
model = AutoModelForSequenceClassification.from_pretrained(folder)


def classify(text: str) -> tuple[str, float]:
    with torch.inference_mode():
        logits = model(**tokenizer(text, return_tensors="pt")).logits[0]
    confidence, label = logits.softmax(0).max(0)
    return model.config.id2label[int(label)], float(confidence)


def edited(text: str, edit: str) -> str:
    for pattern, replacement in EDITS[edit]:
        text = re.sub(pattern, replacement, text)
    return text


def run(path: str) -> int:
    text = " ".join(Path(path).read_text(encoding="utf-8-sig").split())
    if not 0 < len(text) <= MOST_CHARACTERS:
        raise ValueError(f"expected 1 to {MOST_CHARACTERS} characters")
    label, confidence = classify(text)
    print(f"{label} {confidence:.3f}: {text}")
    if confidence < SURE:
        return 0
    for edit in EDITS:
        if (variant := edited(text, edit)) == text:
            continue
        new_label, confidence = classify(variant)
        if new_label != label and confidence >= SURE:
            print(f"{new_label} {confidence:.3f}: {variant}")
            print(f"fz-signature: the answer changes after {edit}", file=sys.stderr)
            return VIOLATION
    return 0
