"""The tuned encoder against small instruction models, at naming the act of a held-out message.

python benchmarks/readers.py HuggingFaceTB/SmolLM2-360M-Instruct [MORE MODELS]

An instruction model is not tuned. It is shown three examples of each act, and may answer only with
an act's name. It is not asked for phrases or arguments, which the encoder finds as well.
"""

import random
import sys
import time
from collections.abc import Callable

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from deixis.evals.reading.readers import Corpus
from deixis.evals.reading.varying import filled
from deixis.evals.statistics import proportion_interval
from deixis.models.hub import pretrained
from deixis.tools.reading import Reader

N, SHOTS = 150, 3
corpus, draw = Corpus.of("shopping"), random.Random(0)
acts = corpus.labels.acts
cases = draw.sample([e for e in corpus.held_out if not (e.requests[1:] or e.context)], N)
plain = [e for e in corpus.train if not e.requests[1:] and e.language == "en"]
shots = [
    each
    for act in acts
    for each in draw.sample([e for e in plain if e.requests[0].act == act], SHOTS)
]
shown = [
    f"Message: {filled(e, corpus.fillers, draw).text}\nTool: {e.requests[0].act}\n"
    for e in draw.sample(shots, len(shots))
]
PROMPT = f"Name the tool that a shopper's message asks for: {', '.join(acts)}.\n{''.join(shown)}"


def instructed(name: str) -> Callable[[str], str]:
    model = pretrained(AutoModelForCausalLM, name, dtype=torch.float32)
    tokenizer = pretrained(AutoTokenizer, name)
    firsts = [tokenizer(f" {act}").input_ids[0] for act in acts]
    assert len(set(firsts)) == len(acts)
    cache = model(**tokenizer(PROMPT, return_tensors="pt"), logits_to_keep=1).past_key_values

    def read(text: str) -> str:
        ids = tokenizer(f"Message: {text}\nTool:", return_tensors="pt").input_ids
        logits = model(ids, past_key_values=cache, logits_to_keep=1).logits[0, -1]
        cache.crop(-ids.shape[1])
        return acts[logits[firsts].argmax()]

    return read


def tuned(text: str) -> str:
    return max(reader.read(text, "shopping"), key=lambda each: len(each.text)).act


reader = Reader()
tuned("hello")
with torch.inference_mode():
    for name in ("the shipped reader", *sys.argv[1:]):
        read = instructed(name) if "/" in name else tuned
        start = time.perf_counter()
        hits = sum(read(each.text) == each.requests[0].act for each in cases)
        low, high = proportion_interval(hits, N)
        cost = 1000 * (time.perf_counter() - start) / N
        print(
            f"{name}: {hits / N:.3f} ({low:.3f} to {high:.3f}), n = {N}, {cost:.0f} ms", flush=True
        )
