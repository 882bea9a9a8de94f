"""`PostTagger`'s forward pass, with its adapters merged into the encoder."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from deixis.language.tokens import Token, Whole, tokenise
from deixis.models.heads import Arrays
from deixis.models.hub import snapshot
from deixis.models.runtime.network import FUSED, Array, Network, Session

MAX_TOKENS, BATCH = 256, 8
OUTSIDE, BEGINS, CONTINUES = range(3)
"""What a word is to a place's name."""
TABLE = "embeddings.word_embeddings.weight"


class Tags(NamedTuple):
    labels: Array
    places: Array
    """By word and part in a name."""
    vector: Array
    """Of length 1."""


def units(text: str) -> list[Token]:
    return tokenise(text, Whole.IDEOGRAPHS)


class QuickTagger:
    def __init__(self, encoder: str, arrays: Arrays, int8: bool = True) -> None:
        """`arrays` are what training changed in the BERT model that is named `encoder`."""
        self.encoder, self.arrays, folder = encoder, arrays, snapshot(encoder)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        file = safe_open(folder / "model.safetensors", "numpy")
        weights = {name: file.get_tensor(name) for name in {*file.keys()} - {TABLE}}
        weights |= {name: each.astype(np.float32) for name, each in arrays.items()}
        for name in (name.removesuffix(".up.weight") for name in arrays if ".up." in name):
            # In float32, the product would depend on the number of threads.
            change = weights[f"{name}.up.weight"].astype(float) @ weights[f"{name}.down.weight"]
            weights[f"{name.removeprefix('model.')}.weight"] += change
        # The table of words is most of the model, and stays in its file.
        self._table, kinds = (
            file.get_slice(TABLE),
            weights["embeddings.token_type_embeddings.weight"],
        )
        self._positions = weights["embeddings.position_embeddings.weight"] + kinds[0]
        self._session = _session(weights, json.loads((folder / "config.json").read_bytes()), int8)

    def __call__(self, texts: Sequence[str]) -> list[Tags]:
        # Only texts of one length share a batch. With no padding, none can sway another.
        tokens, alike = self._tokenizer.encode_batch(texts), defaultdict(list)
        for at, each in enumerate(tokens):
            alike[len(each)].append(at)
        batches = [
            own[at : at + BATCH] for own in alike.values() for at in range(0, len(own), BATCH)
        ]
        rows = {id_: self._table[id_] for id_ in {id_ for each in tokens for id_ in each.ids}}
        looked_up = (np.array([[*map(rows.get, tokens[at].ids)] for at in own]) for own in batches)
        inputs = [each + self._positions[: each.shape[1]] for each in looked_up]
        found = {}
        for batch, outputs in zip(batches, self._session.run(inputs), strict=True):
            for at, labels, places, mean in zip(batch, *outputs, strict=True):
                words = np.array([word[1:] for word in units(texts[at])]).reshape(-1, 2)
                starts, ends = np.array(tokens[at].offsets).T
                overlaps = (words[:, :1] < ends) & (starts < words[:, 1:])
                pooled = overlaps @ places / overlaps.sum(1, keepdims=True).clip(1)
                found[at] = Tags(labels, pooled, mean / np.linalg.norm(mean))
        return [found[at] for at in range(len(texts))]


def _session(weights: Arrays, config: dict[str, int], int8: bool) -> Session:
    net, width = Network(weights, config["layer_norm_eps"], int8), config["hidden_size"]
    states = [net.norm("x", "embeddings.LayerNorm")]
    for layer in (f"encoder.layer.{at}" for at in range(config["num_hidden_layers"])):
        x, parts = states[-1], ("query", "key", "value")
        three = [net.linear(x, f"{layer}.attention.self.{part}") for part in parts]
        seen = net.attention(three, config["num_attention_heads"])
        x = net.op("Add", net.linear(seen, f"{layer}.attention.output.dense"), x)
        x = net.norm(x, f"{layer}.attention.output.LayerNorm")
        wide = net.op("Gelu", net.linear(x, f"{layer}.intermediate.dense"), domain=FUSED)
        x = net.op("Add", net.linear(wide, f"{layer}.output.dense"), x)
        states.append(net.norm(x, f"{layer}.output.LayerNorm"))
    both = (states[len(states) // 2], states[-1])
    normed = (net.op("LayerNormalization", each, np.ones(width, np.float32)) for each in both)
    tokens = net.op("Concat", *normed, axis=-1)
    mean = net.op("ReduceMean", tokens, axes=[1], keepdims=0)
    anywhere = net.op("MatMul", tokens, weights["anywhere.weight"].T)
    strongest = net.op("ReduceMax", anywhere, axes=[1], keepdims=0)
    labels = net.op("Add", net.linear(mean, "whole", exact=True), strongest)
    return net.session(width, labels, net.linear(tokens, "places", exact=True), mean)
